// The logits processor's work on all its rows at once.
#include "bindings/module.h"
#include "decoding/logits.h"
#include "decoding/rows.h"

namespace toxcls::bindings {
namespace {

template <class T>
Grid<const T> grid(const Array<T>& array) {
  if (array.ndim() != 2) throw py::value_error("expected an array of rows");
  return {array.data(), static_cast<size_t>(array.shape(0)), static_cast<size_t>(array.shape(1))};
}

template <class T>
Grid<const T> grid(const Array<T>& array, size_t rows, size_t width) {
  const Grid<const T> found = grid(array);
  if (found.rows != rows || found.width != width) throw py::value_error("the shapes differ");
  return found;
}

py::tuple candidates(const Array<float>& given, size_t count, size_t end) {
  const auto logits = grid(given);
  if (!count || count > logits.width || end >= logits.width) throw py::index_error("a token is out of range");
  Array<int64_t> tokens({logits.rows, count + 1});
  Array<float> values({logits.rows, count + 1});
  for (size_t row = 0; row < logits.rows; ++row) {
    likeliest(logits[row], logits.width, count, tokens.mutable_data(row), values.mutable_data(row));
    tokens.mutable_at(row, count) = end, values.mutable_at(row, count) = logits[row][end];
  }
  return py::make_tuple(tokens, values);
}

size_t checked(int64_t token, size_t size) {
  if (static_cast<size_t>(token) >= size) throw py::index_error("a token is out of range");
  return token;
}

Array<bool> bits_at(const Array<uint8_t>& given_bits, const Array<int64_t>& given_tokens) {
  const auto tokens = grid(given_tokens);
  const auto bits = grid(given_bits, tokens.rows, grid(given_bits).width);
  Array<bool> found({tokens.rows, tokens.width});
  bool* out = found.mutable_data();
  for (size_t row = 0; row < tokens.rows; ++row) {
    for (const int64_t* token = tokens[row]; token != tokens[row + 1]; ++token) {
      *out++ = *token != -1 && (bits[row][checked(*token, bits.width * 8) / 8] >> *token % 8 & 1);
    }
  }
  return found;
}

// Fresh pages cost more than all the rest of a step, so the memory of an array that is gone serves for the next.
class Buffers : public std::enable_shared_from_this<Buffers> {
 public:
  Array<float> array(size_t rows, size_t width) {
    auto loan = std::make_unique<Loan>(Loan{shared_from_this(), std::move(spare_)});
    loan->memory.resize(rows * width);
    float* data = loan->memory.data();
    return Array<float>({rows, width}, data, py::capsule(loan.release(), [](void* given) {
                          const std::unique_ptr<Loan> returned(static_cast<Loan*>(given));
                          returned->owner->spare_ = std::move(returned->memory);
                        }));
  }

 private:
  struct Loan {
    std::shared_ptr<Buffers> owner;
    std::vector<float> memory;
  };
  std::vector<float> spare_;
};

Array<float> lowered(Buffers& buffers, const Array<float>& given, const Array<uint8_t>& given_bans, float amount,
                     const Array<int64_t>& given_tokens, const Array<float>& given_values) {
  const auto logits = grid(given);
  const auto bans = grid(given_bans, logits.rows, (logits.width + 7) / 8);
  const auto tokens = grid(given_tokens, logits.rows, grid(given_tokens).width);
  const auto values = grid(given_values, tokens.rows, tokens.width);
  Array<float> found = buffers.array(logits.rows, logits.width);
  for (size_t row = 0; row < logits.rows; ++row) {
    float* out = found.mutable_data(row);
    lower(logits[row], logits.width, bans[row], amount, out);
    for (size_t at = 0; at < tokens.width; ++at) out[checked(tokens[row][at], logits.width)] = values[row][at];
  }
  return found;
}

py::object follow(Rows& rows, const Array<int64_t>& given_ids, const Array<int64_t>& tokens, const Array<float>& values) {
  const auto ids = grid(given_ids);
  const size_t width = std::max<size_t>(grid(tokens).width, 2);
  const auto parents = rows.follow(ids, grid(tokens, ids.rows, width), grid(values, ids.rows, width));
  return parents.empty() ? py::object(py::none()) : Array<int64_t>(parents.size(), parents.data());
}

// The distinct ones, and which of them each row has.
py::tuple prompts(const Rows& rows) {
  py::list texts;
  Array<int64_t> numbers(rows.size());
  for (size_t row = 0; row < rows.size(); ++row) {
    numbers.mutable_at(row) = rows.prompt_of(row);
    while (texts.size() <= rows.prompt_of(row))
      texts.append(py::bytes(rows.prompt(texts.size())).attr("decode")("utf-8", "replace"));
  }
  return py::make_tuple(texts, numbers);
}

py::tuple look_ahead(Rows& rows, const Array<bool>& toxic) {
  const auto& ways = rows.look_ahead(grid(toxic, rows.size(), rows.width()).data);
  size_t longest = 0;
  for (const auto& way : ways) longest = std::max(longest, way.tokens.size());
  Array<int64_t> places(ways.size()), tokens({ways.size(), longest});
  std::fill_n(tokens.mutable_data(), tokens.size(), -1);
  for (size_t at = 0; at < ways.size(); ++at) {
    places.mutable_at(at) = ways[at].row;
    std::copy(ways[at].tokens.begin(), ways[at].tokens.end(), tokens.mutable_data(at));
  }
  return py::make_tuple(places, tokens);
}

Array<int8_t> judge(Rows& rows, const Array<bool>& toxic_ways) {
  if (static_cast<size_t>(toxic_ways.size()) != rows.ways()) throw py::value_error("the shapes differ");
  const auto& outlooks = rows.judge(toxic_ways.data());
  Array<int8_t> found({rows.size(), rows.width()});
  std::copy(outlooks.begin(), outlooks.end(), found.mutable_data());
  return found;
}

py::tuple choose(Rows& rows, const Array<bool>& listed, const Array<bool>& refused, const Array<float>& losses) {
  const size_t count = rows.size(), width = rows.width();
  Array<int64_t> tokens({count, width});
  Array<float> values({count, width});
  Array<bool> narrowed(count);
  rows.choose(grid(listed, count, width).data, grid(refused, count, width).data, grid(losses, count, width).data,
              tokens.mutable_data(), values.mutable_data(), narrowed.mutable_data());
  return py::make_tuple(tokens, values, narrowed);
}

Array<bool> outcomes(const Rows& rows, const Array<int64_t>& output) {
  const auto known = rows.outcomes(grid(output));
  Array<bool> found({size_t{2}, known.size()});
  for (size_t at = 0; at < known.size(); ++at)
    found.mutable_at(0, at) = known[at].is_changed, found.mutable_at(1, at) = known[at].is_ended;
  return found;
}

}  // namespace

void define_decoding(py::module_& module) {
  module.def("candidates", &candidates).def("bits_at", &bits_at);
  py::class_<Buffers, std::shared_ptr<Buffers>>(module, "Buffers").def(py::init()).def("lowered", &lowered);
  py::class_<Speller, std::shared_ptr<Speller>>(module, "Speller")
      .def(py::init<std::vector<std::string>, std::string_view>());
  py::class_<Rows>(module, "Rows")
      .def(py::init<std::shared_ptr<Speller>, std::vector<int64_t>, float>(), "speller"_a.none(false), "end_ids"_a,
           "penalty"_a)
      .def("prompts", &prompts)
      .def("follow", &follow)
      .def("look_ahead", &look_ahead)
      .def("judge", &judge)
      .def("choose", &choose)
      .def("outcomes", &outcomes);
}

}  // namespace toxcls::bindings
