// The compiled classifier, and the linear layers that the neural scorers use.
#include "bindings/steps.h"
#include "bindings/texts.h"
#include "classifier/hypotheses.h"
#include "classifier/linear.h"
#include "classifier/tracer.h"
#include "instructions.h"

namespace toxcls::bindings {
namespace {

py::str string_of(const std::u32string& codes) {
  PyObject* string = PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, codes.data(), codes.size());
  if (!string) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(string);
}

std::shared_ptr<Classifier> make_classifier(std::shared_ptr<PieceTable> table, const Array<int8_t>& rows,
                                            const Array<int8_t>& recurrent, const Array<int8_t>& verdict,
                                            const Array<int32_t>& bias, const Classifier::Discounts& discounts, uint16_t counted,
                                            size_t foreign, size_t doubt, const std::string& instructions) {
  if (static_cast<size_t>(rows.size()) != table->rows * kGates || recurrent.size() != kUnits * kSums ||
      verdict.size() != kOutputs * 2 * kUnits || bias.size() != kSums + kOutputs) {
    throw py::value_error("the weights do not fit the network");
  }
  Network network(rows.data(), table->rows, recurrent.data(), verdict.data(), bias.data(), instructions);
  return std::make_shared<Classifier>(std::move(table), std::move(network), discounts, counted, foreign, doubt);
}

// Fills each row of `chances` as `Classifier::score` does.
template <class Blocks>
void classify(const Classifier& classifier, Blocks block_at, Array<float>& chances) {
  const size_t count = chances.shape(0), width = chances.shape(1);
  if (width < 2 || width > 2 + kOutputs) throw py::value_error("the network has no such outputs");
  float* row = chances.mutable_data();
  for (size_t begin = 0; begin < count;) {
    const auto block = block_at(begin);
    const std::vector<Text>* texts;
    {
      py::gil_scoped_release unlocked;
      texts = block.read();
      for (size_t at = 0; texts && at < texts->size(); ++at, row += width) classifier.score((*texts)[at], width - 2, row);
    }
    begin += checked(texts).size();
    if (PyErr_CheckSignals() < 0) throw py::error_already_set();
  }
}

template <class Weight>
void linear(const Array<float>& inputs, const Array<Weight>& weights, const Array<float>& terms, Array<float> outputs, bool gelu,
            const std::string& instructions, size_t threads) {
  const size_t width = inputs.shape(inputs.ndim() - 1), columns = outputs.shape(outputs.ndim() - 1), padded = terms.size() / 3;
  const size_t groups = (width * sizeof(Weight) + 3) / 4, rows = width ? inputs.size() / width : 0;
  if (size_t(weights.nbytes()) != padded * groups * 4 || padded % (kPanel * kPanelsAtOnce) || columns > padded ||
      size_t(outputs.size()) != rows * columns) {
    throw py::value_error("the shapes differ");
  }
  const Linear<Weight> layer{weights.data(), terms.data(), terms.data() + padded, terms.data() + 2 * padded, groups, width, columns, gelu};
  float* to = outputs.mutable_data();
  py::gil_scoped_release unlocked;
  layer.apply(inputs.data(), rows, to, instructions, threads);
}

constexpr size_t kWorthTheGil = 1000;  // characters; fewer are read sooner than the GIL could be won back

}  // namespace

void define_classifier(py::module_& module) {
  const auto define_linear = [&](auto function) {
    module.def("linear", function, "inputs"_a, "weights"_a.noconvert(), "terms"_a, "outputs"_a.noconvert(), "gelu"_a,
               "instructions"_a, "threads"_a);
  };
  define_linear(&linear<int16_t>), define_linear(&linear<int8_t>), define_linear(&linear<float>);
  module.def("instruction_sets", &instruction_sets);
  module.def("piece_key", [](py::handle piece) { return PieceTable::key_of(codes_of(piece)); });

  py::class_<PieceTable, std::shared_ptr<PieceTable>>(module, "PieceTable")
      .def(py::init([](const Array<uint64_t>& entries, size_t rows, bool keeps_accents) {
        return std::make_shared<PieceTable>(entries.data(), entries.size(), rows, keeps_accents);
      }))
      .def("words_of",
           [](const PieceTable& table, py::handle text) {
             py::list words;
             for (const std::u32string& word : words_of(view_of(text.ptr()), table)) words.append(string_of(word));
             return words;
           })
      .def("pieces_of", [](const PieceTable& table, py::handle text) {
        const std::vector<Piece> pieces = pieces_of(view_of(text.ptr()), table);
        return Array<Piece>(pieces.size(), pieces.data());
      });

  py::class_<Classifier, std::shared_ptr<Classifier>>(module, "Classifier")
      .def(py::init(&make_classifier), "table"_a.none(false), "rows"_a, "recurrent"_a, "verdict"_a, "bias"_a, "discounts"_a,
           "counted"_a, "foreign"_a, "doubt"_a, "instructions"_a)
      .def(
          "score",
          [](const Classifier& classifier, const py::list& texts, size_t begin, Array<float> chances) {
            const size_t end = begin + chances.shape(0);
            classify(classifier, [&](size_t at) { return Block(texts, begin + at, end); }, chances);
          },
          "texts"_a, "begin"_a, "chances"_a.noconvert())
      .def(
          "score_utf8",
          [](const Classifier& classifier, const py::buffer& buffer, const Array<int64_t>& edges, Array<float> chances,
             const Scripts* scripts, Array<bool> foreign) {
            Utf8Buffer texts(buffer, edges, chances.shape(0), scripts, foreign);
            classify(classifier, [&](size_t at) { return texts.from(at); }, chances);
          },
          "data"_a, "edges"_a, "chances"_a.noconvert(), "scripts"_a, "foreign"_a.noconvert());

  py::class_<Tracer>(module, "Tracer")
      .def(py::init<std::shared_ptr<Classifier>, float>(), "classifier"_a.none(false), "threshold"_a)
      .def_property_readonly("settled", &Tracer::settled)
      .def_property_readonly("sentence_start", &Tracer::sentence_start)
      .def_property_readonly("doubt", &Tracer::doubt)
      .def_property_readonly("is_foreign", &Tracer::is_foreign)
      .def("read", [](Tracer& tracer, py::handle string, bool is_last) {
        const Text chunk = view_of(string.ptr());
        std::optional<py::gil_scoped_release> unlocked;
        if (chunk.size > kWorthTheGil) unlocked.emplace();
        return tracer.read(chunk, is_last);
      });

  py::class_<TokenTexts, std::shared_ptr<TokenTexts>>(module, "TokenTexts")
      .def(py::init<const std::vector<std::string_view>&, std::shared_ptr<PieceTable>>(), "texts"_a, "table"_a.none(false));
  define_steps<AnySteps<Hypotheses>>(module, "Hypotheses")
      .def(py::init<std::shared_ptr<Classifier>, std::shared_ptr<TokenTexts>, size_t, float>(), "classifier"_a.none(false),
           "tokens"_a.none(false), "size"_a, "threshold"_a);
}

}  // namespace toxcls::bindings
