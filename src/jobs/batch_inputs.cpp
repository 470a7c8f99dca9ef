#include "jobs/batch_inputs.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "input/json_text.hpp"
#include "input/words.hpp"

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

void add_manifest(const fs::path& file, const Json& manifest, Problems& problems, const InputRequest& common,
                  std::vector<BatchInput>& inputs) {
    const Json base = manifest.value(key_like(manifest, "base"), Json());
    const Json& jobs = manifest[key_like(manifest, "jobs")];
    if (!(base.is_object() || base.is_string()) || !jobs.is_array() || jobs.empty() ||
        !std::ranges::all_of(jobs, &Json::is_object) || manifest.size() != 2) {
        problems.error(
            "",
            R"(a manifest has two keys: "Base", an input or its file's name, and "Jobs", a list of overlays)");
    }
    problems.throw_errors();
    InputRequest request = common;
    request.base_folder = file.parent_path();
    request.input = base.is_object() ? base.dump() : base.get<std::string>();
    if (base.is_string() && !fs::exists(request.input)) {
        request.input = file.parent_path() / request.input;
    }
    if (base.is_string()) {
        request.base_folder = fs::path(request.input).parent_path();
    }
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        Json overlay = jobs[i];
        const Json name =
            overlay.value(key_like(overlay, "name"), Json(concat(file.stem().string(), "_", i + 1)));
        overlay.erase(key_like(overlay, "name"));
        BatchInput& input =
            inputs.emplace_back(BatchInput{name.is_string() ? name.get<std::string>() : name.dump(),
                                           concat(file.string(), ": Jobs[", i, "]"), request});
        input.request.overlays.insert(input.request.overlays.begin(), overlay.dump());
        input.request.origin = input.source;
        if (input.name.empty() || input.name.starts_with('.') ||
            input.name.find_first_of(std::string("/\\\0", 3)) != std::string::npos) {
            input.error = input.source + ".Name: give a plain file name, without folders or a leading dot";
        }
    }
}

void add_file(const fs::path& file, bool from_folder, const InputRequest& common,
              std::vector<BatchInput>& inputs) {
    Problems problems(file.string());
    const Json document = peek(file, problems);
    if (from_folder && document.size() == 1 && !key_like(document, "shapes").empty()) {
        return;  // the volume of another input
    }
    BatchInput input{file.stem().string(), file.string(), common};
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

void add_folder(const fs::path& folder, const InputRequest& common, std::vector<BatchInput>& inputs) {
    std::set<fs::path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const fs::path& file = entry.path();
        const std::string extension = lower_case(file.extension().string());
        if ((extension == ".json" || extension == ".inp") && !file.filename().string().starts_with('.')) {
            files.insert(file);
        }
    }
    if (files.empty()) {
        inputs.push_back(
            {folder.filename(), folder, {}, folder.string() + ": this folder has no .json or .inp file"});
    }
    for (const fs::path& file : files) {
        add_file(file, true, common, inputs);
    }
}

/// Inputs of one name get their folder's in front, and then a number if that is not enough.
void make_names_distinct(std::vector<BatchInput>& inputs) {
    std::map<std::string, std::set<fs::path>> folders;
    const auto folder_of = [](const BatchInput& input) {
        return fs::absolute(input.source).lexically_normal().parent_path();
    };
    for (const BatchInput& input : inputs) {
        folders[input.name].insert(folder_of(input));
    }
    std::set<std::string> taken;
    for (BatchInput& input : inputs) {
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

std::vector<BatchInput> find_batch_inputs(const std::vector<std::string>& arguments,
                                          const InputRequest& common) {
    std::vector<BatchInput> inputs;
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
