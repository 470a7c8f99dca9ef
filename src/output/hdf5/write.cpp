#include <hdf5_hl.h>

#include <algorithm>
#include <future>
#include <iomanip>
#include <map>
#include <set>
#include <span>

#include "base/codec.hpp"
#include "base/divide_up.hpp"
#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "output/files.hpp"
#include "output/hdf5/chunks.hpp"
#include "output/hdf5/file.hpp"
#include "output/hdf5/layout.hpp"

namespace mcsim {
namespace {

using hdf5::check;
using hdf5::Handle;

std::vector<hsize_t> extent_of(const std::vector<std::size_t>& shape) {
    return {shape.begin(), shape.end()};
}

Handle make_space(const std::vector<std::size_t>& shape, bool grows = false) {
    const hsize_t unlimited = H5S_UNLIMITED;
    return Handle(H5Screate_simple(static_cast<int>(shape.size()), extent_of(shape).data(),
                                   grows ? &unlimited : nullptr));
}

Handle make_text_type() {
    Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, H5T_VARIABLE));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

void write_attribute(hid_t object, const std::string& name, hid_t type, const void* value) {
    const Handle attribute(H5Acreate2(object, name.c_str(), type, make_space({}), H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, value));
}

void write_attribute(hid_t object, const std::string& name, const Json& value) {
    if (value.is_string()) {
        const char* text = value.get_ref<const std::string&>().c_str();
        write_attribute(object, name, make_text_type(), static_cast<const void*>(&text));
    } else if (value.is_number_float()) {
        const auto number = value.get<double>();
        write_attribute(object, name, H5T_NATIVE_DOUBLE, &number);
    } else {
        const std::int64_t bits = value.is_boolean() ? value.get<bool>() : value.get<std::int64_t>();
        const bool beyond_signed = value.is_number_unsigned() && bits < 0;
        write_attribute(object, name, beyond_signed ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64, &bits);
    }
}

void write_checksum(hid_t dataset, std::uint32_t checksum) {
    write_attribute(dataset, hdf5::checksum_attribute, H5T_NATIVE_UINT32, &checksum);
}

Handle create_file(const std::filesystem::path& path) {
    // Version 1.8 has checksums on its headers, and is what older MATLAB reads.
    const Handle access = hdf5::file_access();
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    // Unbuffered, a write fails where it is checked, and not later in a destructor.
    check(H5Pset_sieve_buf_size(access, 0));
    return Handle(H5Fcreate(path.string().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
}

Handle create_dataset(hid_t file, const std::string& path, hid_t type, hid_t space, const std::string& units,
                      hid_t storage = H5P_DEFAULT) {
    const Handle link(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(link, 1));
    Handle dataset(H5Dcreate2(file, path.c_str(), type, space, link, storage, H5P_DEFAULT));
    write_attribute(dataset, "units", units);
    return dataset;
}

void write_text_dataset(hid_t file, const std::string& path, const std::string& text) {
    const Handle type = make_text_type();
    const char* characters = text.c_str();
    auto checksum = std::async(std::launch::async, [=] { return hdf5::checksum_of(characters); });
    const Handle dataset = create_dataset(file, path, type, make_space({}), "1");
    check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<const void*>(&characters)));
    write_checksum(dataset, checksum.get());
}

/// A dataset whose chunks are still to be written. Those never written read as zeros.
Handle create_array(hid_t file, const std::string& path, const Array& array) {
    const hid_t type = std::visit([](const auto& values) { return element_type(values); }, array.values);
    const Chunks chunks(array);
    const Handle storage(H5Pcreate(H5P_DATASET_CREATE));
    if (chunks.count() > 0 || array.grows) {
        check(H5Pset_chunk(storage, static_cast<int>(array.shape.size()), extent_of(chunks.shape()).data()));
        check(H5Pset_shuffle(storage));
        check(H5Pset_deflate(storage, 1));
    }
    Handle dataset =
        create_dataset(file, path, type, make_space(array.shape, array.grows), array.units, storage);
    if (!array.filled_columns.empty()) {
        const std::vector<unsigned> columns(array.filled_columns.begin(), array.filled_columns.end());
        check(H5LTset_attribute_uint(dataset, ".", filled_columns_attribute, columns.data(), columns.size()));
    }
    if (array.shape.empty()) {
        const std::string_view bytes = array.bytes();
        check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
        write_checksum(dataset, hdf5::checksum_of(bytes));
    }
    return dataset;
}

/// A dataset that is being filled.
struct OpenArray {
    OpenArray(hid_t file, const std::string& path, const Array& array)
        : header(array.without_values()),
          chunks(header),
          dataset(create_array(file, path, array)),
          checksums(chunks.count()) {}

    /// For an array that grows. Its chunks are whole until it `is_complete`.
    void grow_to(std::size_t length, bool is_complete) {
        const std::size_t step = is_complete ? 1 : growth_step(header);
        header.shape = {divide_up(length, step) * step};
        check(H5Dset_extent(dataset, extent_of(header.shape).data()));
        chunks = Chunks(header);
        checksums.resize(chunks.count());
        for (auto& [index, bytes] : begun) {
            bytes.resize(chunks.size(index));
        }
        header.shape = {length};
    }

    Array header;
    Chunks chunks;
    Handle dataset;
    std::vector<std::optional<std::uint32_t>> checksums;  ///< of the chunks that were written
    std::map<std::size_t, std::string> begun;             ///< chunks that a later piece may go on with
};

using OpenArrays = std::map<std::string, OpenArray>;

/// Gives every axis of a file's datasets a dimension scale, which netCDF's readers need.
class Scales {
public:
    Scales(hid_t file, const OpenArrays& arrays) : file_(file), arrays_(arrays) {}

    void attach() {
        std::set<std::string> axes;
        for (const auto& [path, array] : arrays_) {
            axes.insert(array.header.axes.begin(), array.header.axes.end());
        }
        for (const auto& [path, array] : arrays_) {
            if (array.header.shape.size() == 1 && axes.contains(path)) {
                check(H5DSset_scale(at(path), path.c_str()));
                scale_lengths_[path] = array.header.shape[0];
            }
        }
        for (const auto& [path, array] : arrays_) {
            name_axes(path, array.header);
        }
    }

private:
    hid_t at(const std::string& path) const {
        return arrays_.contains(path) ? arrays_.at(path).dataset : stand_ins_.at(path);
    }

    void name_axes(const std::string& path, const Array& array) {
        const std::string group = path.substr(0, path.rfind('/') + 1);
        for (unsigned axis = 0; axis < array.shape.size(); ++axis) {
            const std::string name = axis < array.axes.size() ? array.axes[axis] : "";
            if (!name.empty()) {
                check(H5DSset_label(at(path), axis, name.c_str()));
            }
            if (!scale_lengths_.contains(path)) {
                const hid_t dimension =
                    scale(name.empty() ? concat(group, "axis", axis) : name, array.shape[axis]);
                check(H5DSattach_scale(at(path), dimension, axis));
            }
        }
    }

    /// The scale of that name and length. If there is none, a bare dimension is made to stand in.
    hid_t scale(const std::string& name, std::size_t length) {
        if (const auto found = scale_lengths_.find(name);
            found != scale_lengths_.end() && found->second == length) {
            return at(name);
        }
        if (check(H5Lexists(file_, name.c_str(), H5P_DEFAULT)) > 0) {
            return scale(concat(name, '_', length), length);
        }
        stand_ins_.emplace(name, create_dataset(file_, name, H5T_NATIVE_UINT8, make_space({length}), "1"));
        check(H5DSset_scale(at(name), concat(bare_dimension_mark, std::setw(10), length).c_str()));
        scale_lengths_[name] = length;
        return at(name);
    }

    hid_t file_;
    const OpenArrays& arrays_;
    std::map<std::string, Handle> stand_ins_;
    std::map<std::string, std::size_t> scale_lengths_;
};

struct FullChunk {
    OpenArray* array;
    std::size_t index;
    std::string_view bytes;
};

/// Appends the chunks that a stretch of the array completes.
void cut_into_chunks(OpenArray& array, const Stretch& stretch, std::vector<FullChunk>& full) {
    for (std::size_t done = 0; done < stretch.bytes.size();) {
        const std::size_t index = array.chunks.chunk_at(stretch.offset + done);
        const std::size_t within = stretch.offset + done - array.chunks.offset(index);
        const std::size_t size = array.chunks.size(index);
        std::string_view bytes = stretch.bytes.substr(done, size - within);
        done += bytes.size();
        const bool reaches_end = within + bytes.size() == size;
        if (bytes.size() < size) {
            bytes =
                array.begun.try_emplace(index, size, 0).first->second.replace(within, bytes.size(), bytes);
        }
        if (reaches_end) {
            full.push_back({&array, index, bytes});
        }
    }
}

/// Compresses the chunks on other threads, one bundle ahead of this one, which writes them.
void write_chunks(std::span<const FullChunk> chunks) {
    constexpr std::size_t bundle_size = 128;
    const auto encode_from = [&](std::size_t first) {
        const auto bundle = chunks.subspan(first, std::min(bundle_size, chunks.size() - first));
        return std::async(bundle.empty() ? std::launch::deferred : std::launch::async, [bundle] {
            std::vector<Chunks::Encoded> encoded(bundle.size());
            parallel_for(bundle.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
                encoded[i] = bundle[i].array->chunks.encode(bundle[i].bytes);
            });
            return encoded;
        });
    };
    auto next = encode_from(0);
    for (std::size_t done = 0; done < chunks.size();) {
        const std::vector<Chunks::Encoded> bundle = next.get();
        next = encode_from(done + bundle.size());
        const auto lock = hdf5::lock();
        for (const auto& [bytes, checksum] : bundle) {
            const FullChunk& chunk = chunks[done++];
            if (!bytes.empty()) {
                check(H5Dwrite_chunk(chunk.array->dataset, H5P_DEFAULT, 0,
                                     extent_of(chunk.array->chunks.origin(chunk.index)).data(), bytes.size(),
                                     bytes.data()));
            }
            chunk.array->checksums[chunk.index] = checksum;
            chunk.array->begun.erase(chunk.index);
        }
    }
}

/// A file that is being written. It holds the library's lock only while it calls the library, so that other
/// threads can use HDF5 while the next arrays are being worked out.
class FileSink : public ArraySink {
public:
    explicit FileSink(const std::filesystem::path& path) {
        const auto lock = hdf5::lock();
        file_ = std::make_unique<Handle>(create_file(path));
    }

    ~FileSink() override {
        const auto lock = hdf5::lock();
        arrays_.clear();
        file_.reset();
    }

    void add(Arrays pieces) override { write(pieces); }

    /// Ahead of the rest, since it may hold a large volume.
    void add_input(const std::string& input) {
        const auto lock = hdf5::lock();
        write_text_dataset(*file_, "input", input);
        check(H5Fflush(*file_, H5F_SCOPE_LOCAL));
        has_input_ = true;
    }

    /// Writes the result's own arrays and all else, and closes the file.
    void finish(const Result& result) {
        write(result.arrays);
        std::vector<FullChunk> rest;
        for (auto& [path, array] : arrays_) {
            if (const auto lock = hdf5::lock(); array.header.grows) {
                array.grow_to(array.header.shape[0], true);
            }
            for (const auto& [index, bytes] : array.begun) {
                rest.push_back({&array, index, bytes});
            }
        }
        write_chunks(rest);

        const auto lock = hdf5::lock();
        for (const auto& [path, array] : arrays_) {
            if (array.chunks.count() > 0) {
                write_checksum(array.dataset, array.chunks.checksum(array.checksums));
            }
        }
        Scales(*file_, arrays_).attach();
        arrays_.clear();
        Json attributes = result.attributes;
        attributes["format"] = format_name;
        attributes["format_version"] = format_version;
        for (const auto& [name, value] : attributes.items()) {
            write_attribute(*file_, name, value);
        }
        if (!has_input_) {
            write_text_dataset(*file_, "input", result.input);
        }
        write_text_dataset(*file_, "summary",
                           result.summary.dump(-1, ' ', false, Json::error_handler_t::replace));
        file_->close();
    }

private:
    void write(const Arrays& pieces) {
        std::vector<FullChunk> full;
        for (const auto& [path, piece] : pieces) {
            const std::vector<Stretch> stretches = stretches_of(piece);
            const auto lock = hdf5::lock();
            OpenArray& array = arrays_.try_emplace(path, *file_, path, piece).first->second;
            if (piece.grows) {
                array.grow_to(piece.shape[0], false);
            }
            for (std::size_t i = 0; i < stretches.size() && array.chunks.count() > 0; ++i) {
                cut_into_chunks(array, stretches[i], full);
            }
        }
        write_chunks(full);
    }

    std::unique_ptr<Handle> file_;
    OpenArrays arrays_;
    bool has_input_ = false;
};

void write_through_sink(const std::filesystem::path& file, const std::function<void(FileSink&)>& fill,
                        bool durable) {
    const auto write = [&](const std::filesystem::path& temporary) {
        FileSink sink(temporary);
        fill(sink);
    };
    try {
        write_atomically(file, write, durable);
    } catch (const hdf5::Error& error) {
        throw RunError(concat("cannot write ", file.string(), ": ", error.what()));
    }
}

}  // namespace

void write_hdf5(const std::filesystem::path& file, const Result& result, bool durable) {
    write_through_sink(
        file, [&](FileSink& sink) { sink.finish(result); }, durable);
}

void stream_hdf5(const std::filesystem::path& file, const std::function<Result(ArraySink&)>& make,
                 bool durable, const std::function<std::string()>& input) {
    const auto fill = [&](FileSink& sink) {
        auto writing = std::async(std::launch::async, [&] {
            if (input) {
                sink.add_input(input());
            }
        });
        const Result rest = make(sink);
        writing.get();
        sink.finish(rest);
    };
    write_through_sink(file, fill, durable);
}

}  // namespace mcsim
