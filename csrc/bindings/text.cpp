// Unicode, lines and scripts.
#include "bindings/texts.h"

namespace toxcls::bindings {

void define_text(py::module_& module) {
  py::register_local_exception<NotUtf8>(module, "NotUtf8", PyExc_UnicodeError);
  module.attr("UNICODE_VERSION") = unicode_version();
  module.def("is_blank", [](py::handle text) {
    const std::u32string codes = codes_of(text);
    return std::all_of(codes.begin(), codes.end(), [](char32_t code) {
      const Folded folded(code);
      return std::all_of(folded.begin(), folded.end(), [](Glyph glyph) { return is_skipped(Kind::Space, glyph.kind); });
    });
  });
  module.def("line_edges", [](const py::buffer& data, char newline) {
    const std::vector<int64_t> edges = line_edges(bytes_of(data.request()), newline);
    return Array<int64_t>(edges.size(), edges.data());
  });

  module.def("script_of", [](py::handle text) { return script_of(view_of(text.ptr())); });
  py::class_<Scripts>(module, "Scripts")
      .def(py::init<const std::vector<std::string>&>())
      .def("foreign", [](const Scripts& scripts, const py::list& texts) {
        py::list places;
        for (size_t at = 0; at < texts.size(); ++at) {
          if (scripts.is_foreign(view_of(PyList_GET_ITEM(texts.ptr(), at)))) places.append(at);
        }
        return places;
      });
  py::class_<Tally>(module, "Tally")
      .def(py::init<const Scripts&>())
      .def("add", [](Tally& tally, py::handle chunk) { tally.add(view_of(chunk.ptr())); })
      .def_property_readonly("foreign_script", &Tally::foreign_script);
}

}  // namespace toxcls::bindings
