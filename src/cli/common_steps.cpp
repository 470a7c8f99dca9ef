#include "cli/common_steps.hpp"

#include "base/system.hpp"
#include "cli/log.hpp"
#include "jobs/trace.hpp"
#include "output/files.hpp"

namespace mcsim {

namespace fs = std::filesystem;

fs::path beside(fs::path hdf5_file, const char* extension) {
    return hdf5_file.replace_extension(extension);
}

LoadedScene load(const Arguments& arguments) {
    LoadedScene loaded = load_scene(arguments.input);
    if (arguments.called_as_mcx && !loaded.format_given && loaded.scene.wavelengths() == 1) {
        loaded.scene.output.format = Format::jnii;
    }
    for (const std::string& warning : loaded.warnings) {
        print_problem("warning", warning);
    }
    return loaded;
}

std::vector<fs::path> files_read(const Arguments& arguments, const LoadedScene& loaded) {
    const InputRequest& request = arguments.input;
    std::vector<fs::path> files = loaded.files;
    files.emplace_back(request.input);
    files.insert(files.end(), request.overlays.begin(), request.overlays.end());
    files.insert(files.end(), request.shapes.begin(), request.shapes.end());
    return files;
}

std::vector<fs::path> with_side_files(std::vector<fs::path> files, const Arguments& arguments) {
    for (const std::string& file : {arguments.summary_file, arguments.trace_file}) {
        if (!file.empty()) {
            files.emplace_back(file);
        }
    }
    return files;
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
