// mcsim._native: the library as plain functions, from which mcsim/_core.py makes classes. mcsim/_native.pyi
// declares the same names. What has structure comes back as JSON text.

#include <numeric>

#include "base/text.hpp"
#include "input/options/cfg_fields.hpp"
#include "python/binding.hpp"
#include "python/job.hpp"

namespace mcsim::python {
namespace {

using Texts = std::vector<std::string>;

std::string dump(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Where NumPy finds the values, and what they mean. They stay there for as long as their owner lives.
Json describe(const Array& array) {
    const auto kind = []<class T>(const Zeroed<T>&) {
        return std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
    };
    return {{"address", reinterpret_cast<std::uintptr_t>(array.bytes().data())},
            {"type", concat(std::visit(kind, array.values), array.element_size())},
            {"stored_shape", array.stored_shape()},
            {"shape", array.shape},
            {"filled_columns", array.filled_columns},
            {"axes", array.axes},
            {"units", array.units}};
}

Json describe(const Arrays& arrays) {
    Json described = Json::object();
    for (const auto& [path, array] : arrays) {
        described[path] = describe(array);
    }
    return described;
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

std::string describe_library() {
    return dump(
        {{"version", MCSIM_VERSION}, {"builtin_names", builtin_names()}, {"cfg_fields", cfg_fields()}});
}

std::unique_ptr<InputRequest> new_request() {
    return std::make_unique<InputRequest>();
}

void set_input(InputRequest* request, const std::string& input, const std::string& bench,
               const std::string& origin, const Texts& overlays, const Texts& shapes, std::int64_t repeat) {
    request->input = input;
    request->bench = bench;
    request->origin = origin;
    request->overlays = overlays;
    request->shapes = shapes;
    request->repeat = repeat;
}

void set_flags(InputRequest* request, const std::string& flags, const std::string& names) {
    request->flags = Json::parse(flags);
    request->flag_names = Json::parse(names).get<std::map<std::string, std::string>>();
}

std::string add_array(InputRequest* request, const std::string& name, std::size_t type,
                      const std::vector<std::size_t>& shape) {
    return dump(describe(request->arrays[name] = zeros(type, shape)));
}

/// Only `close_devices` ends the devices' threads: a forked child has none, and would wait for them for ever.
struct DeviceSet {
    Devices* devices;
};

std::unique_ptr<DeviceSet> open_device_set(const std::string& choice, unsigned split_cpu) {
    return std::make_unique<DeviceSet>(DeviceSet{new Devices(open_devices({choice, split_cpu}))});
}

void close_devices(DeviceSet* set) {
    set->devices->clear();
}

std::string describe_all_devices() {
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
}

std::unique_ptr<HeldResult> read_result(const std::string& file) {
    return std::make_unique<HeldResult>(HeldResult::read(file));
}

std::string describe_result(const HeldResult* held) {
    return dump({{"arrays", describe(held->result.arrays)},
                 {"attributes", held->result.attributes},
                 {"summary", held->result.summary}});
}

std::string result_input(const HeldResult* held) {
    return held->input();
}

void save_result(HeldResult* held, const std::string& file) {
    held->save(file);
}

std::unique_ptr<Job> new_job(const InputRequest* request, const std::string& until_error,
                             const std::string& error_of, bool portable, const std::string& file) {
    const Plan plan{.until_error = until_error, .error_of = error_of, .portable = portable};
    return std::make_unique<Job>(*request, plan, file);
}

std::string job_warnings(const Job* job) {
    return dump(job->warnings());
}

/// What `progress` raises, Ctrl-C included, stops the devices in good order and is then raised again.
void advance_job(Job* job, const DeviceSet* set, const std::vector<double>& shares, double time_limit,
                 Callback progress) {
    job->advance(*set->devices, shares, {time_limit, progress});
}

std::string save_job(Job* job) {
    return dump(job->save());
}

std::unique_ptr<HeldResult> job_result(const Job* job, bool with_arrays) {
    return std::make_unique<HeldResult>(job->result(with_arrays));
}

std::unique_ptr<McxOutput> job_mcx_output(const Job* job) {
    return std::make_unique<McxOutput>(job->mcx_output());
}

std::string describe_mcx_output(const McxOutput* output) {
    return dump({{"arrays", describe(output->arrays)},
                 {"normalizer", concat(std::hexfloat, output->normalizer)},  // it need not be finite
                 {"voxel_mm", output->voxel_mm},
                 {"is_complex", output->is_complex},
                 {"columns", output->columns},
                 {"media", output->media}});
}

std::unique_ptr<Array> job_mask(const Job* job) {
    return std::make_unique<Array>(job->mask());
}

std::string describe_array(const Array* array) {
    return dump(describe(*array));
}

}  // namespace
}  // namespace mcsim::python

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): Python looks for this name
PyMODINIT_FUNC PyInit__native() {
    using namespace mcsim::python;
    static std::array functions{exposed<describe_library>("describe_library"),
                                exposed<new_request>("new_request"),
                                exposed<set_input>("set_input"),
                                exposed<set_flags>("set_flags"),
                                exposed<add_array>("add_array"),
                                exposed<open_device_set>("open_devices"),
                                exposed<close_devices>("close_devices"),
                                exposed<describe_all_devices>("list_devices"),
                                exposed<read_result>("read_result"),
                                exposed<describe_result>("describe_result"),
                                exposed<result_input>("result_input"),
                                exposed<save_result>("save_result"),
                                exposed<new_job>("new_job"),
                                exposed<job_warnings>("job_warnings"),
                                exposed<advance_job>("advance_job"),
                                exposed<save_job>("save_job"),
                                exposed<job_result>("job_result"),
                                exposed<job_mcx_output>("job_mcx_output"),
                                exposed<describe_mcx_output>("describe_mcx_output"),
                                exposed<job_mask>("job_mask"),
                                exposed<describe_array>("describe_array"),
                                PyMethodDef{}};
    static PyModuleDef module{PyModuleDef_HEAD_INIT, "_native", nullptr, -1, functions.data()};
    return PyModule_Create(&module);
}
