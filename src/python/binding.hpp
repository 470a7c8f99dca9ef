#pragma once
// Makes C++ functions callable from Python through its stable ABI, so that one build serves every version
// from 3.10. Objects cross as capsules that own them. A function runs without the GIL.

#define Py_LIMITED_API 0x030a0000
#include <Python.h>

#include <exception>
#include <memory>
#include <string>
#include <tuple>
#include <typeinfo>
#include <vector>

#include "base/errors.hpp"
#include "device/opencl.hpp"

namespace mcsim::python {

/// Python's error indicator is set, and is to be raised as it is.
struct Raised : std::exception {};

using Reference = std::unique_ptr<PyObject, void (*)(PyObject*)>;

/// Takes over what a call of Python gave, which is null if it failed.
inline Reference owned(PyObject* object) {
    return object != nullptr ? Reference(object, Py_DecRef) : throw Raised();
}

template <class T>
T checked(T value) {
    return PyErr_Occurred() == nullptr ? value : throw Raised();
}

/// A function of Python's, borrowed for the length of a call.
struct Callback {
    PyObject* function;

    /// False if it raised. The error then waits on this thread, and is raised when the call returns.
    bool operator()(unsigned long long done, unsigned long long total) const {
        const PyGILState_STATE state = PyGILState_Ensure();
        PyObject* result = PyObject_CallFunction(function, "KK", done, total);
        Py_DecRef(result);
        PyGILState_Release(state);
        return result != nullptr;
    }
};

/// A T* is the content of a capsule.
template <class T>
T from_python(PyObject* object) {
    if constexpr (std::is_pointer_v<T>) {
        return checked(static_cast<T>(PyCapsule_GetPointer(object, typeid(std::remove_pointer_t<T>).name())));
    } else if constexpr (std::is_same_v<T, Callback>) {
        return {object};
    } else if constexpr (std::is_same_v<T, bool>) {
        return checked(PyObject_IsTrue(object)) != 0;
    } else if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(checked(PyLong_AsLongLong(object)));
    } else if constexpr (std::is_floating_point_v<T>) {
        return checked(PyFloat_AsDouble(object));
    } else if constexpr (std::is_same_v<T, std::string>) {
        const Reference bytes = owned(PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape"));
        return {PyBytes_AsString(bytes.get()), static_cast<std::size_t>(PyBytes_Size(bytes.get()))};
    } else {
        T items;
        for (Py_ssize_t i = 0, count = checked(PySequence_Size(object)); i < count; ++i) {
            items.push_back(from_python<typename T::value_type>(owned(PySequence_GetItem(object, i)).get()));
        }
        return items;
    }
}

/// Messages quote the input, which need not be UTF-8.
inline PyObject* to_python(const std::string& text) {
    return PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
}

template <class T>
PyObject* to_python(std::unique_ptr<T> value) {
    const auto destroy = [](PyObject* capsule) {
        delete static_cast<T*>(PyCapsule_GetPointer(capsule, typeid(T).name()));
    };
    return PyCapsule_New(value.release(), typeid(T).name(), destroy);
}

inline PyObject* to_python(std::nullptr_t) {
    return Py_BuildValue("");
}

/// Gives null, as a function that raises must.
inline PyObject* raise(const std::exception_ptr& failure) {
    if (PyErr_Occurred() != nullptr) {
        return nullptr;
    }
    try {
        std::rethrow_exception(failure);
    } catch (const std::bad_alloc&) {
        PyErr_NoMemory();
    } catch (const std::exception& error) {
        const bool is_input = dynamic_cast<const InputError*>(&error) != nullptr;
        const Reference text(to_python(describe_failure(error)), Py_DecRef);
        PyErr_SetObject(is_input ? PyExc_ValueError : PyExc_RuntimeError, text.get());
    }
    return nullptr;
}

template <class Returned, class... Parameters>
PyObject* call(Returned (*function)(Parameters...), [[maybe_unused]] PyObject* given) {
    std::conditional_t<std::is_void_v<Returned>, std::nullptr_t, Returned> result{};
    std::exception_ptr failure;
    PyThreadState* thread = nullptr;
    try {
        auto arguments = [&]<std::size_t... place>(std::index_sequence<place...>) {
            return std::tuple<std::decay_t<Parameters>...>{
                from_python<std::decay_t<Parameters>>(checked(PyTuple_GetItem(given, place)))...};
        }
        (std::index_sequence_for<Parameters...>());
        thread = PyEval_SaveThread();
        if constexpr (std::is_void_v<Returned>) {
            std::apply(function, arguments);
        } else {
            result = std::apply(function, arguments);
        }
    } catch (const std::exception&) {
        failure = std::current_exception();
    }
    if (thread != nullptr) {
        PyEval_RestoreThread(thread);
    }
    return failure || PyErr_Occurred() != nullptr ? raise(failure) : to_python(std::move(result));
}

template <auto function>
PyMethodDef exposed(const char* name) {
    return {name, [](PyObject* /*module*/, PyObject* given) { return call(function, given); }, METH_VARARGS,
            nullptr};
}

}  // namespace mcsim::python
