#include "cli/common_steps.hpp"

#include "base/platform/system.hpp"
#include "cli/log.hpp"
#include "jobs/trace.hpp"

namespace mcsim {

namespace fs = std::filesystem;

fs::path beside(fs::path hdf5_file, const char* extension) {
    return hdf5_file.replace_extension(extension);
}

bool names_a_folder(const fs::path& name) {
    return !name.empty() && (!name.has_filename() || name.filename() == "." || name.filename() == "..");
}

LoadedScene load(const Arguments& arguments) {
    InputRequest request = arguments.input;
    fs::path folder;
    if (const Json flag = request.flags.value("/Session/ID"_json_pointer, Json());
        flag.is_string() && names_a_folder(flag.get<std::string>())) {
        folder = flag.get<std::string>();
        request.flags["Session"].erase("ID");
    }
    LoadedScene loaded = load_scene(request);
    std::string& name = loaded.scene.output.name;
    if (names_a_folder(name)) {
        name = (fs::path(name) / Output().name).string();
    }
    if (!folder.empty()) {
        name = (folder / fs::path(name).filename()).string();
    }
    if (arguments.called_as_mcx && !loaded.format_given && loaded.scene.wavelengths() == 1) {
        loaded.scene.output.format = Format::jnii;
    }
    // Only the flag is a file's name. An ID in the input stays whole, since stored runs are named after it.
    if (request.flags.contains("/Session/ID"_json_pointer) && loaded.scene.output.format == Format::h5 &&
        fs::path(name).extension() == ".h5") {
        name = fs::path(name).replace_extension().string();
    }
    for (const std::string& warning : loaded.warnings) {
        print_problem("warning", warning);
    }
    return loaded;
}

std::vector<fs::path> side_files(const Arguments& arguments, const fs::path& hdf5_file) {
    std::vector<fs::path> files;
    for (const std::string& file : {arguments.summary_file, arguments.trace_file}) {
        if (!file.empty()) {
            files.emplace_back(file);
        }
    }
    if (arguments.plot && !hdf5_file.empty()) {
        files.push_back(beside(hdf5_file, ".png"));
    }
    if (arguments.log == 1 && !hdf5_file.empty()) {
        files.push_back(beside(hdf5_file, ".log"));
    }
    return files;
}

void prepare_files(const std::vector<fs::path>& files, const InputFiles& inputs) {
    require_apart(files, inputs);
    for (const fs::path& file : files) {
        require_writable(file);
    }
}

void write_side_files(const Arguments& arguments, const Json& summary, const RunRecord& record) {
    if (!arguments.summary_file.empty()) {
        write_text(arguments.summary_file, json_text(summary));
    }
    if (!arguments.trace_file.empty()) {
        write_text(arguments.trace_file, trace_json(record, 0));
    }
}

Control control_for(const Arguments& arguments, ProgressBar& bar) {
    catch_interrupts();
    return {arguments.time_limit, [&bar](std::uint64_t done, std::uint64_t total) {
                bar.show(done, total);
                return !interrupted();
            }};
}

}  // namespace mcsim
