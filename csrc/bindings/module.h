// The Python module, in four parts. No file outside this folder knows Python or pybind11.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace toxcls::bindings {

namespace py = pybind11;
using namespace py::literals;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

void define_text(py::module_& module);
void define_matcher(py::module_& module);
void define_classifier(py::module_& module);
void define_decoding(py::module_& module);

}  // namespace toxcls::bindings
