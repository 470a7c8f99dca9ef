// mcsim._core: the library as the package sees it. mcsim/_core.pyi declares the same names.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <numeric>

#include "base/errors.hpp"
#include "device/opencl.hpp"
#include "input/options/cfg_fields.hpp"
#include "python/job.hpp"

namespace mcsim::python {
namespace {

namespace py = pybind11;
using namespace pybind11::literals;
using WithoutGil = py::call_guard<py::gil_scoped_release>;

/// Messages quote the input, which need not be UTF-8.
py::str text_of(const std::string& bytes) {
    return py::bytes(bytes).attr("decode")("utf-8", "replace");
}

std::string dump(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void translate(std::exception_ptr failure) {
    try {
        std::rethrow_exception(std::move(failure));
    } catch (const InputError& error) {
        PyErr_SetObject(PyExc_ValueError, text_of(error.what()).ptr());
    } catch (const cl::Error& error) {
        PyErr_SetObject(PyExc_RuntimeError, text_of(describe_failure(error)).ptr());
    }
}

/// NumPy sees arrays through the buffer protocol, so one build serves every version of it.
py::buffer_info buffer_of(Array& array) {
    const auto describe = [&](auto& values) {
        const std::vector<std::size_t> shape = array.stored_shape();
        std::vector<std::size_t> strides(shape.size());
        std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), sizeof values[0],
                            std::multiplies());
        return py::buffer_info(values.data(), shape, strides);
    };
    return std::visit(describe, array.values);
}

/// `type` is an index of Array::Values.
template <std::size_t candidate = 0>
Array zeros(std::size_t type, const std::vector<std::size_t>& shape) {
    if constexpr (candidate + 1 < std::variant_size_v<Array::Values>) {
        if (type != candidate) {
            return zeros<candidate + 1>(type, shape);
        }
    }
    const std::size_t count = std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
    return {Array::Values(std::in_place_index<candidate>, count), shape};
}

/// Each array keeps `owner` alive.
py::dict lend(Arrays& arrays, const py::object& owner) {
    py::dict lent;
    for (auto& [path, array] : arrays) {
        lent[text_of(path)] = py::cast(&array, py::return_value_policy::reference_internal, owner);
    }
    return lent;
}

void bind_input(py::module_& module) {
    py::class_<Array>(module, "Array", py::buffer_protocol())
        .def_buffer(buffer_of)
        .def_readonly("shape", &Array::shape)
        .def_readonly("filled_columns", &Array::filled_columns)
        .def_readonly("axes", &Array::axes)
        .def_readonly("units", &Array::units);
    py::class_<InputRequest>(module, "Request")
        .def(py::init())
        .def_readwrite("input", &InputRequest::input)
        .def_readwrite("bench", &InputRequest::bench)
        .def_readwrite("origin", &InputRequest::origin)
        .def_readwrite("overlays", &InputRequest::overlays)
        .def_readwrite("shapes", &InputRequest::shapes)
        .def_readwrite("repeat", &InputRequest::repeat)
        .def("set_flags",
             [](InputRequest& request, const std::string& json, std::map<std::string, std::string> names) {
                 request.flags = Json::parse(json);
                 request.flag_names = std::move(names);
             })
        .def(
            "add_array",
            [](InputRequest& request, const std::string& name, std::size_t type,
               const std::vector<std::size_t>& shape) {
                return &(request.arrays[name] = zeros(type, shape));
            },
            py::return_value_policy::reference_internal);
    module.def("builtin_names", builtin_names);
    module.def("cfg_fields", cfg_fields);
}

struct DeviceSet {
    Devices devices;
};

void bind_devices(py::module_& module) {
    // Only `close` ends the devices' threads: a forked child has none, and would wait for them for ever.
    py::class_<DeviceSet, std::unique_ptr<DeviceSet, py::nodelete>>(module, "DeviceSet")
        .def(py::init([](const std::string& choice, unsigned split_cpu) {
            const py::gil_scoped_release released;
            return new DeviceSet{open_devices({choice, split_cpu})};
        }))
        .def(
            "close", [](DeviceSet& set) { set.devices.clear(); }, WithoutGil());
    const auto list = [] {
        Json devices = Json::array();
        for (const DeviceInfo& info : list_devices(0)) {
            devices.push_back({{"id", info.number},
                               {"name", info.name},
                               {"type", info.type},
                               {"platform", info.platform},
                               {"driver", info.driver},
                               {"globalmem", info.memory},
                               {"sm", info.compute_units}});
        }
        return dump(devices);
    };
    module.def("list_devices", list, WithoutGil());
}

void bind_results(py::module_& module) {
    py::class_<HeldResult>(module, "HeldResult")
        .def_static("read", &HeldResult::read, WithoutGil())
        .def("arrays",
             [](const py::object& self) { return lend(self.cast<HeldResult&>().result.arrays, self); })
        .def("attributes", [](const HeldResult& held) { return dump(held.result.attributes); })
        .def("summary", [](const HeldResult& held) { return dump(held.result.summary); })
        .def("input", &HeldResult::input, WithoutGil())
        .def("save", &HeldResult::save, WithoutGil());
    py::class_<McxOutput>(module, "McxOutput")
        .def("arrays", [](const py::object& self) { return lend(self.cast<McxOutput&>().arrays, self); })
        .def_readonly("normalizer", &McxOutput::normalizer)
        .def_readonly("voxel_mm", &McxOutput::voxel_mm)
        .def_readonly("is_complex", &McxOutput::is_complex)
        .def_readonly("columns", &McxOutput::columns)
        .def_readonly("media", &McxOutput::media);
}

/// What `progress` raises, Ctrl-C included, stops the devices in good order and is then raised again.
void advance_job(Job& job, const DeviceSet& set, const std::vector<double>& shares, double time_limit,
                 const py::function& progress) {
    std::exception_ptr raised;
    const auto go_on = [&](std::uint64_t done, std::uint64_t total) {
        const py::gil_scoped_acquire held;
        try {
            progress(done, total);
        } catch (const py::error_already_set&) {
            raised = std::current_exception();
        }
        return !raised;
    };
    {
        const py::gil_scoped_release released;
        job.advance(set.devices, shares, {time_limit, go_on});
    }
    if (raised) {
        std::rethrow_exception(raised);
    }
}

std::unique_ptr<Job> make_job(const InputRequest& request, const std::string& until_error,
                              const std::string& error_of, bool portable, const std::string& file) {
    const py::gil_scoped_release released;
    const Plan plan{.until_error = until_error, .error_of = error_of, .portable = portable};
    return std::make_unique<Job>(request, plan, file);
}

void bind_job(py::module_& module) {
    py::class_<Job>(module, "Job")
        .def(py::init(&make_job), "request"_a, "until_error"_a = "", "error_of"_a = "", "portable"_a = false,
             "file"_a = "")
        .def("warnings", [](const Job& job) { return dump(job.warnings()); })
        .def("advance", advance_job)
        .def(
            "save", [](Job& job) { return dump(job.save()); }, WithoutGil())
        .def("result", &Job::result, "with_arrays"_a, WithoutGil())
        .def("mcx_output", &Job::mcx_output, WithoutGil())
        .def("mask", &Job::mask, WithoutGil());
}

}  // namespace

PYBIND11_MODULE(_core, module) {
    module.attr("version") = MCSIM_VERSION;
    py::register_local_exception_translator(translate);
    bind_input(module);
    bind_devices(module);
    bind_results(module);
    bind_job(module);
}

}  // namespace mcsim::python
