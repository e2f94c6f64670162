# A 2-D array of bytes and a `Window` of it, as kernels take them. Unlike typed memoryviews, these
# cost almost nothing to make or to compile.

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer

cdef struct Raster:
    unsigned char* cells
    Py_ssize_t stride
    int height
    int width

cdef struct Box:  # `top` and `right` are just outside it
    int bottom
    int top
    int left
    int right

ctypedef Box* Boxes


cdef inline Raster raster_of(array) except *:
    """It is valid for as long as the caller keeps the array."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    try:
        if view.ndim != 2 or view.itemsize != 1 or (view.shape[1] > 1 and view.strides[1] != 1):
            raise ValueError("expected rows of adjacent bytes")
        return Raster(<unsigned char*>view.buf, view.strides[0], view.shape[0], view.shape[1])
    finally:
        PyBuffer_Release(&view)


cdef inline unsigned char* row_of(Raster raster, int row) noexcept nogil:
    return raster.cells + row * raster.stride


cdef inline Box box_of(window) except *:
    rows, columns = window
    return Box(rows.start, rows.stop, columns.start, columns.stop)


cdef inline tuple slices_of(Box box):
    return slice(box.bottom, box.top), slice(box.left, box.right)


cdef inline void stretch(Box* box, int row, int left, int right) noexcept nogil:
    """Stretch a box, which is all zeros at first, over part of a row. Rows come in rising order."""
    if box.top:
        box[0] = Box(box.bottom, row + 1, min(box.left, left), max(box.right, right))
    else:
        box[0] = Box(row, row + 1, left, right)
