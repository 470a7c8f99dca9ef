#include "jobs/job_inputs.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "input/json/text.hpp"
#include "input/json/words.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;

/// Larger files hold volumes, and are never manifests.
constexpr std::uintmax_t largest_manifest = 16 << 20;

/// An object's key in any case, or "".
std::string key_like(const Json& object, const std::string& lower_name) {
    for (const auto& item : object.items()) {
        if (lower_case(item.key()) == lower_name) {
            return item.key();
        }
    }
    return "";
}

/// Null for what is no small JSON file; loading it will then say what is wrong.
Json peek(const fs::path& file, Problems& problems) {
    std::error_code unreadable;
    if (lower_case(file.extension().string()) != ".json" ||
        fs::file_size(file, unreadable) > largest_manifest) {
        return {};
    }
    try {
        return parse_json(concat(std::ifstream(file, std::ios::binary).rdbuf()), file.string(), problems);
    } catch (const InputError&) {
        return {};
    }
}

/// Exporters write "no value" in all these ways.
bool is_blank(const Json& value) {
    return value.empty() ||
           (value.is_string() && value.get<std::string>().find_first_not_of(" \t") == std::string::npos);
}

/// A table of jobs has a blank where a job leaves a section alone, and no input can do without that section.
Json without_blank_sections(const Json& job) {
    Json overlay = Json::object();
    for (const auto& [key, value] : job.items()) {
        const std::string name = lower_case(key);
        const bool is_section = name == "session" || name == "forward" || name == "domain" ||
                                name == "optode" || (name == "shapes" && !value.is_null());
        if (!is_section || !is_blank(value)) {
            overlay[key] = value;
        }
    }
    return overlay;
}

void add_manifest(const fs::path& file, const Json& manifest, Problems& problems, const InputRequest& common,
                  std::vector<JobInput>& inputs) {
    const std::string base_key = key_like(manifest, "base");
    const std::string jobs_key = key_like(manifest, "jobs");
    const Json base = base_key.empty()               ? Json()
                      : is_blank(manifest[base_key]) ? Json::object()
                                                     : manifest[base_key];
    // MATLAB writes a list of one job as that job.
    const Json& listed = manifest[jobs_key];
    const Json jobs = listed.is_object() && !listed.empty() ? Json::array({listed}) : listed;
    bool has_other_keys = false;
    for (const auto& [key, value] : manifest.items()) {
        has_other_keys = has_other_keys || (key != base_key && key != jobs_key && !is_blank(value));
    }
    if (!(base.is_object() || base.is_string()) || !jobs.is_array() || jobs.empty() || has_other_keys ||
        !std::ranges::all_of(jobs, [](const Json& job) { return job.is_object() || is_blank(job); })) {
        problems.error(
            "",
            R"(a manifest has two keys: "Base", an input or its file's name, and "Jobs", a list of overlays)");
    }
    problems.throw_errors();
    InputRequest request = common;
    request.base_folder = file.parent_path();
    request.input = base.is_object() ? base.dump() : base.get<std::string>();
    if (base.is_string() && !fs::exists(request.input)) {
        request.input = (file.parent_path() / request.input).string();
    }
    if (base.is_string()) {
        request.base_folder = fs::path(request.input).parent_path();
    }
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        Json overlay = is_blank(jobs[i]) ? Json::object() : without_blank_sections(jobs[i]);
        const Json given = overlay.value(key_like(overlay, "name"), Json());
        const Json name = is_blank(given) ? Json(concat(file.stem().string(), "_", i + 1)) : given;
        overlay.erase(key_like(overlay, "name"));
        JobInput& input =
            inputs.emplace_back(JobInput{name.is_string() ? name.get<std::string>() : name.dump(),
                                         concat(file.string(), ": Jobs[", i, "]"), request});
        input.request.overlays.insert(input.request.overlays.begin(), overlay.dump());
        input.request.origin = input.source;
        if (input.name.starts_with('.') ||
            input.name.find_first_of(std::string("/\\\0", 3)) != std::string::npos) {
            input.error = input.source + ".Name: give a plain file name, without folders or a leading dot";
        }
    }
}

void add_file(const fs::path& file, bool from_folder, const InputRequest& common,
              std::vector<JobInput>& inputs) {
    Problems problems(file.string());
    const Json document = peek(file, problems);
    if (from_folder && document.size() == 1 && !key_like(document, "shapes").empty()) {
        return;  // the volume of another input
    }
    JobInput input{file.stem().string(), file.string(), common};
    input.request.input = file.string();
    try {
        if (document.is_object() && !key_like(document, "jobs").empty()) {
            add_manifest(file, document, problems, common, inputs);
            return;
        }
    } catch (const InputError& error) {
        input.error = error.what();
    }
    inputs.push_back(std::move(input));
}

void add_folder(const fs::path& folder, const InputRequest& common, std::vector<JobInput>& inputs) {
    std::set<fs::path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const fs::path& file = entry.path();
        const std::string extension = lower_case(file.extension().string());
        if ((extension == ".json" || extension == ".inp") && !file.filename().string().starts_with('.')) {
            files.insert(file);
        }
    }
    if (files.empty()) {
        inputs.push_back({folder.filename().string(),
                          folder.string(),
                          {},
                          folder.string() + ": this folder has no .json or .inp file"});
    }
    for (const fs::path& file : files) {
        add_file(file, true, common, inputs);
    }
}

/// Inputs of one name get their folder's in front, and then a number if that is not enough.
void make_names_distinct(std::vector<JobInput>& inputs) {
    std::map<std::string, std::set<fs::path>> folders;
    const auto folder_of = [](const JobInput& input) {
        return fs::absolute(input.source).lexically_normal().parent_path();
    };
    for (const JobInput& input : inputs) {
        folders[input.name].insert(folder_of(input));
    }
    std::set<std::string> taken;
    for (JobInput& input : inputs) {
        const std::string stem = folders[input.name].size() > 1
                                     ? concat(folder_of(input).filename().string(), "_", input.name)
                                     : input.name;
        input.name = stem;
        for (int number = 2; !taken.insert(input.name).second; ++number) {
            input.name = concat(stem, "_", number);
        }
    }
}

}  // namespace

std::vector<JobInput> find_job_inputs(const std::vector<std::string>& arguments, const InputRequest& common) {
    std::vector<JobInput> inputs;
    for (const std::string& argument : arguments) {
        if (fs::is_directory(argument)) {
            add_folder(argument, common, inputs);
        } else {
            add_file(argument, false, common, inputs);
        }
    }
    make_names_distinct(inputs);
    return inputs;
}

}  // namespace mcsim
