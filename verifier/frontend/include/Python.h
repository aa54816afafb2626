// What an extension needs to be importable. None of it runs.
#pragma once

#include <unistd.h>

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

struct Py_buffer {
  void* buf;
  PyObject* obj;
  Py_ssize_t len, itemsize;
  int readonly, ndim;
  char* format;
  Py_ssize_t *shape, *strides, *suboffsets;
  void* internal;
};

using PyCFunction = PyObject* (*)(PyObject*, PyObject*);
enum PyGILState_STATE { PyGILState_LOCKED, PyGILState_UNLOCKED };

#define METH_VARARGS 1
#define METH_KEYWORDS 2
#define METH_NOARGS 4
#define METH_O 8
#define METH_FASTCALL 128
#define PyBUF_SIMPLE 0
#define PyBUF_WRITABLE 1
#define Py_BEGIN_ALLOW_THREADS {
#define Py_END_ALLOW_THREADS }
#define Py_RETURN_NONE return Py_None
#define Py_RETURN_TRUE return Py_True
#define Py_RETURN_FALSE return Py_False

// The common calls, by what they return. They take any arguments, and a call is reported by name.
extern "C" {
extern struct _typeobject PyDict_Type, PyList_Type, PyLong_Type, PyTuple_Type;
extern PyObject *Py_None, *Py_True, *Py_False, *PyExc_IndexError, *PyExc_MemoryError, *PyExc_OSError, *PyExc_RuntimeError,
    *PyExc_TypeError, *PyExc_ValueError;
PyObject *PyBool_FromLong(...), *PyErr_Format(...), *PyErr_Occurred(...), *PyErr_SetFromErrnoWithFilename(...),
    *PyFloat_FromDouble(...), *PyList_GetItem(...), *PyList_New(...), *PyLong_FromLong(...), *PyLong_FromSsize_t(...),
    *PyLong_FromUnsignedLongLong(...), *PyLong_FromVoidPtr(...), *PyObject_CallFunctionObjArgs(...),
    *PyObject_CallNoArgs(...), *PyObject_GetAttrString(...), *PyTuple_GetItem(...), *PyTuple_New(...), *Py_BuildValue(...);
int PyArg_ParseTuple(...), PyArg_ParseTupleAndKeywords(...), PyCallable_Check(...), PyList_Check(...), PyList_SetItem(...),
    PyLong_Check(...), PyObject_GetBuffer(...), PyObject_SetAttrString(...), PyTuple_Check(...), PyTuple_SetItem(...);
void PyBuffer_Release(...), PyErr_Fetch(...), PyErr_NormalizeException(...), PyErr_Print(...), PyErr_Restore(...),
    PyErr_SetString(...), PyGILState_Release(...), Py_DECREF(...), Py_INCREF(...), Py_XDECREF(...), Py_XINCREF(...);
Py_ssize_t PyList_Size(...), PyTuple_Size(...);
void *PyLong_AsVoidPtr(...), *PyModule_GetState(...);
const char *PyUnicode_AsUTF8(...), *PyUnicode_AsUTF8AndSize(...);
long PyLong_AsLong(...);
unsigned long long PyLong_AsUnsignedLongLong(...);
double PyFloat_AsDouble(...);
PyGILState_STATE PyGILState_Ensure();
}

#define PyModuleDef_HEAD_INIT 0
#define PyMODINIT_FUNC extern "C" PyObject*
extern "C" PyObject* PyModule_Create(PyModuleDef*);
