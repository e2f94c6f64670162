// Another library in the process, with uses of its own for Python.

#include <Python.h>

extern "C" {

void start() {Py_InitializeEx(0);}  // which leaves this thread with the GIL

void release_gil() {PyEval_SaveThread();}

void take_gil() {PyGILState_Ensure();}

void finalize() {Py_Finalize();}

}
