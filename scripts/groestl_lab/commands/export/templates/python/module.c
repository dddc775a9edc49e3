// The extension module: hashlib's objects on libgroestl's contexts, batches, and Groestlcoin's hash.
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "groestl.h"

// Shorter input is hashed sooner than other threads could use the GIL.
enum { LONG_INPUT = 2048 };

typedef struct {
    PyObject ob_base;
    PyThread_type_lock lock; // guards the context, from the first time that it is used without the GIL
    unsigned bits;
    groestl_context context;
} Hash;

// Any buffer, as bytes in a row. One with gaps is copied.
static int get_bytes(PyObject *object, Py_buffer *view) {
    if (PyUnicode_Check(object)) {
        PyErr_SetString(PyExc_TypeError, "Strings must be encoded before hashing");
        return -1;
    }
    if (PyObject_GetBuffer(object, view, PyBUF_SIMPLE) == 0) return 0;
    if (!PyObject_CheckBuffer(object)) return -1;
    PyErr_Clear();
    PyObject *copy = PyBytes_FromObject(object);
    const int status = copy ? PyObject_GetBuffer(copy, view, PyBUF_SIMPLE) : -1;
    Py_XDECREF(copy);
    return status;
}

static PyThreadState *release_gil_for(size_t length) { return length >= LONG_INPUT ? PyEval_SaveThread() : NULL; }

static void take_gil(PyThreadState *released) {
    if (released) PyEval_RestoreThread(released);
}

static void lock(Hash *self) {
    if (!self->lock || PyThread_acquire_lock(self->lock, NOWAIT_LOCK)) return;
    PyThreadState *released = PyEval_SaveThread();
    PyThread_acquire_lock(self->lock, WAIT_LOCK);
    take_gil(released);
}

static void unlock(Hash *self) {
    if (self->lock) PyThread_release_lock(self->lock);
}

static int add_bytes(Hash *self, PyObject *data) {
    Py_buffer view;
    if (get_bytes(data, &view) < 0) return -1;
    if (view.len >= LONG_INPUT && !self->lock) self->lock = PyThread_allocate_lock();
    lock(self);
    PyThreadState *released = self->lock ? release_gil_for((size_t)view.len) : NULL;
    groestl_update(&self->context, view.buf, (size_t)view.len);
    unlock(self);
    take_gil(released);
    PyBuffer_Release(&view);
    return 0;
}

static void copy_context(Hash *self, groestl_context *copy) {
    lock(self);
    *copy = self->context;
    unlock(self);
}

static Hash *allocate(PyTypeObject *type, unsigned bits) {
    Hash *self = PyObject_New(Hash, type);
    if (!self) return NULL;
    self->lock = NULL;
    self->bits = bits;
    return self;
}

static void hash_dealloc(PyObject *object) {
    Hash *self = (Hash *)object;
    PyObject *type = (PyObject *)Py_TYPE(object);
    if (self->lock) PyThread_free_lock(self->lock);
    PyObject_Free(self);
    Py_DECREF(type);
}

static PyObject *hash_update(PyObject *self, PyObject *data) {
    return add_bytes((Hash *)self, data) < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *hash_copy(PyObject *self, PyObject *Py_UNUSED(none)) {
    Hash *copy = allocate(Py_TYPE(self), ((Hash *)self)->bits);
    if (copy) copy_context((Hash *)self, &copy->context);
    return (PyObject *)copy;
}

static PyObject *hash_digest(PyObject *self, PyObject *Py_UNUSED(none)) {
    groestl_context context;
    uint8_t digest[GROESTL_MAX_DIGEST_BYTES];
    copy_context((Hash *)self, &context);
    groestl_final(&context, digest);
    return PyBytes_FromStringAndSize((char *)digest, (Py_ssize_t)(((Hash *)self)->bits / 8));
}

static PyObject *hash_hexdigest(PyObject *self, PyObject *none) {
    PyObject *digest = hash_digest(self, none), *digits = digest ? PyObject_CallMethod(digest, "hex", NULL) : NULL;
    Py_XDECREF(digest);
    return digits;
}

static PyObject *hash_name(PyObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromFormat("groestl%u", ((Hash *)self)->bits);
}

static PyObject *hash_digest_size(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromUnsignedLong(((Hash *)self)->bits / 8);
}

static PyObject *hash_block_size(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(((Hash *)self)->bits <= 256 ? 64 : 128);
}

static PyObject *hash_kernel(PyObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(groestl_kernel_name(&((Hash *)self)->context));
}

static PyObject *hash_is_constant_time(PyObject *self, void *Py_UNUSED(closure)) {
    return PyBool_FromLong(groestl_is_constant_time(&((Hash *)self)->context));
}

static PyMethodDef hash_methods[] = {
    {"update", hash_update, METH_O, "update($self, data, /)\n--\n\nAdd bytes to the message."},
    {"copy", hash_copy, METH_NOARGS, "copy($self, /)\n--\n\nReturn an independent copy."},
    {"digest", hash_digest, METH_NOARGS, "digest($self, /)\n--\n\nReturn the digest of the message so far."},
    {"hexdigest", hash_hexdigest, METH_NOARGS, "hexdigest($self, /)\n--\n\nReturn the digest in hexadecimal digits."},
    {NULL, NULL, 0, NULL},
};

static PyGetSetDef hash_attributes[] = {
    {"name", hash_name, NULL, "What new() takes for this hash.", NULL},
    {"digest_size", hash_digest_size, NULL, "The bytes in a digest.", NULL},
    {"block_size", hash_block_size, NULL, "The bytes in a block.", NULL},
    {"kernel", hash_kernel, NULL, "The kernel that this CPU gets.", NULL},
    {"is_constant_time", hash_is_constant_time, NULL, "Whether its timing is independent of the message.", NULL},
    {NULL, NULL, NULL, NULL, NULL},
};

// The module's state is its one type.
static PyTypeObject **type_of(PyObject *module) { return PyModule_GetState(module); }

static PyObject *construct(PyObject *module, unsigned bits, const char *format, PyObject *arguments,
                           PyObject *keywords) {
    static char *names[] = {"data", "usedforsecurity", NULL};
    PyObject *data = NULL;
    int ignored;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, format, names, &data, &ignored)) return NULL;
    Hash *self = allocate(*type_of(module), bits);
    if (!self) return NULL;
    groestl_init(&self->context, bits);
    if (data && add_bytes(self, data) < 0) Py_CLEAR(self);
    return (PyObject *)self;
}

#define CONSTRUCTOR(bits)                                                                                              \
    static PyObject *construct_##bits(PyObject *module, PyObject *arguments, PyObject *keywords) {                     \
        return construct(module, bits, "|O$p:groestl" #bits, arguments, keywords);                                     \
    }
CONSTRUCTOR(224)
CONSTRUCTOR(256)
CONSTRUCTOR(384)
CONSTRUCTOR(512)

// A batch goes in slices, which bounds the memory for its views.
enum { SLICE = 256 };

struct slice {
    Py_buffer views[SLICE];
    const void *messages[SLICE];
    size_t lengths[SLICE];
    uint8_t digests[SLICE * GROESTL_MAX_DIGEST_BYTES];
};

// Appends the digests of the next messages to a list. Returns how many, or -1.
static int hash_slice(struct slice *slice, unsigned bits, PyObject *iterator, PyObject *list) {
    size_t count = 0, work = 0;
    for (PyObject *message; count < SLICE && (message = PyIter_Next(iterator)); count++) {
        // An iterator may refill a buffer that it has handed out, so only bytes can wait uncopied.
        PyObject *kept =
            PyBytes_Check(message) || !PyObject_CheckBuffer(message) ? Py_NewRef(message) : PyBytes_FromObject(message);
        const int status = kept ? get_bytes(kept, &slice->views[count]) : -1;
        Py_XDECREF(kept);
        Py_DECREF(message);
        if (status < 0) break;
        slice->messages[count] = slice->views[count].buf;
        work += 64 + (slice->lengths[count] = (size_t)slice->views[count].len);
    }
    int failed = PyErr_Occurred() != NULL;
    if (!failed) {
        PyThreadState *released = release_gil_for(work);
        groestl_hash_many(bits, slice->digests, slice->messages, slice->lengths, count);
        take_gil(released);
    }
    for (size_t i = 0; i < count; i++) {
        PyBuffer_Release(&slice->views[i]);
        if (failed) continue;
        PyObject *digest = PyBytes_FromStringAndSize((char *)slice->digests + i * (bits / 8), (Py_ssize_t)(bits / 8));
        failed = !digest || PyList_Append(list, digest) < 0;
        Py_XDECREF(digest);
    }
    return failed || PyErr_CheckSignals() < 0 ? -1 : (int)count;
}

static PyObject *digests_of(PyObject *Py_UNUSED(module), PyObject *arguments) {
    int bits;
    PyObject *messages;
    if (!PyArg_ParseTuple(arguments, "iO", &bits, &messages)) return NULL;
    if (bits < 8 || bits > 512 || bits % 8) return PyErr_Format(PyExc_ValueError, "no digest has %d bits", bits);
    struct slice *slice = PyMem_Malloc(sizeof *slice);
    if (!slice) return PyErr_NoMemory();
    PyObject *iterator = PyObject_GetIter(messages), *list = iterator ? PyList_New(0) : NULL;
    int count = list ? SLICE : -1;
    while (count == SLICE) count = hash_slice(slice, (unsigned)bits, iterator, list);
    if (count < 0) Py_CLEAR(list);
    Py_XDECREF(iterator);
    PyMem_Free(slice);
    return list;
}

static PyObject *get_hash(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    if (count != 2) return PyErr_Format(PyExc_TypeError, "getHash() takes 2 arguments (%zd given)", count);
    const Py_ssize_t length = PyNumber_AsSsize_t(arguments[1], PyExc_OverflowError);
    Py_buffer view;
    if ((length == -1 && PyErr_Occurred()) || get_bytes(arguments[0], &view) < 0) return NULL;
    const Py_ssize_t available = view.len;
    const int fits = length >= 0 && length <= available;
    uint8_t digest[64];
    if (fits) {
        PyThreadState *released = release_gil_for((size_t)length);
        groestl_hash(512, digest, view.buf, (size_t)length);
        groestl_hash(512, digest, digest, sizeof digest);
        take_gil(released);
    }
    PyBuffer_Release(&view);
    if (!fits)
        return PyErr_Format(PyExc_ValueError, "the length is %zd, but the data has %zd bytes", length, available);
    return PyBytes_FromStringAndSize((char *)digest, 32);
}

#define FUNCTION(function) ((PyCFunction)(void (*)(void))(function))
#define CONSTRUCTOR_ROW(bits)                                                                                          \
    {"groestl" #bits, FUNCTION(construct_##bits), METH_VARARGS | METH_KEYWORDS,                                        \
     "groestl" #bits "($module, /, data=b'', *, usedforsecurity=True)\n--\n\nReturn a hash object of " #bits " bits."}

static PyMethodDef functions[] = {
    CONSTRUCTOR_ROW(224),
    CONSTRUCTOR_ROW(256),
    CONSTRUCTOR_ROW(384),
    CONSTRUCTOR_ROW(512),
    {"digests_of", digests_of, METH_VARARGS, NULL},
    {"getHash", FUNCTION(get_hash), METH_FASTCALL,
     "getHash($module, data, length, /)\n--\n\nReturn Groestlcoin's hash of the first `length` bytes."},
    {NULL, NULL, 0, NULL},
};

// Python's slots hold functions as data pointers, which ISO C allows only by way of an integer.
#define SLOT(function) ((void *)(uintptr_t)(function))

static int add_type(PyObject *module) {
    PyType_Slot slots[] = {{Py_tp_dealloc, SLOT(hash_dealloc)},
                           {Py_tp_methods, hash_methods},
                           {Py_tp_getset, hash_attributes},
                           {Py_tp_doc, "A message on its way to a digest, like hashlib's objects."},
                           {0, NULL}};
    PyType_Spec spec = {"@NAME@.Hash", sizeof(Hash), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE, slots};
    PyTypeObject *type = *type_of(module) = (PyTypeObject *)PyType_FromSpec(&spec);
    return type ? PyModule_AddType(module, type) : -1;
}

static void drop_type(void *module) {
    if (type_of(module)) Py_CLEAR(*type_of(module));
}

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, NULL}, {0, NULL}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT,  .m_name = "@NAME@._core", .m_size = sizeof(PyTypeObject *),
                                 .m_methods = functions, .m_slots = slots,         .m_free = drop_type};
    slots[0].value = SLOT(add_type);
    return PyModuleDef_Init(&module);
}
