#include "bindings/module.h"

PYBIND11_MODULE(_native, module) {
  using namespace toxcls::bindings;
  define_text(module);  // first, as the others take its `Scripts`
  define_matcher(module);
  define_classifier(module);
  define_decoding(module);
}
