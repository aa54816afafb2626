// What an extension needs to be importable. None of it runs.
#pragma once

using Py_ssize_t = long;
using PyObject = struct _object;

struct PyMethodDef {
  const char* ml_name;
  PyObject* (*ml_meth)(PyObject*, PyObject*);
  int ml_flags;
  const char* ml_doc;
};

struct PyModuleDef {
  int m_base;
  const char *m_name, *m_doc;
  Py_ssize_t m_size;
  PyMethodDef* m_methods;
  void *m_slots, *m_traverse, *m_clear, *m_free;
};

#define PyModuleDef_HEAD_INIT 0
#define PyMODINIT_FUNC extern "C" PyObject*
extern "C" PyObject* PyModule_Create(PyModuleDef*);
