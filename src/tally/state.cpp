#include "tally/state.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/digest.hpp"
#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

using Word = std::uint32_t;

constexpr std::array<std::pair<const char*, TileSums Tallies::*>, 3> tile_sums{
    {{"volume", &Tallies::volume}, {"counters", &Tallies::counters}, {"sensitivity", &Tallies::sensitivity}}};

void require(bool holds, const std::string& path) {
    if (!holds) {
        throw InputError(
            concat("/", path, " is missing or does not fit the stored input, so the file is damaged"));
    }
}

template <class T>
const Zeroed<T>& values_at(const Arrays& arrays, const std::string& path) {
    require(arrays.contains(path) && std::holds_alternative<Zeroed<T>>(arrays.at(path).values), path);
    return arrays.at(path).as<T>();
}

/// Items as [word][item], which compresses far better than [item][word]. `run_at(i)` gives run i of them.
template <class Item, class RunAt>
Array to_words(std::size_t runs, std::size_t run_length, const RunAt& run_at) {
    constexpr std::size_t words = sizeof(Item) / sizeof(Word);
    const std::size_t count = runs * run_length;
    Zeroed<Word> values(words * count);
    prefer_large_pages(values.data(), values.size() * sizeof(Word));
    parallel_for(runs, 1 + 32'768 / run_length, [&](std::size_t begin, std::size_t end) {
        for (std::size_t run = begin; run < end; ++run) {
            const auto* bytes = reinterpret_cast<const char*>(run_at(run));
            for (std::size_t i = 0; i < run_length * words; ++i) {
                Word word = 0;
                std::memcpy(&word, bytes + i * sizeof(Word), sizeof(Word));
                if (word != 0) {  // whole planes are zero, and their pages need never be touched
                    values[i % words * count + run * run_length + i / words] = word;
                }
            }
        }
    });
    return {std::move(values), {words, count}, {}, "1"};
}

template <class Item>
void from_words(const Arrays& arrays, const std::string& path, std::span<Item> items) {
    constexpr std::size_t words = sizeof(Item) / sizeof(Word);
    const Zeroed<Word>& values = values_at<Word>(arrays, path);
    require(values.size() == words * items.size(), path);
    auto* bytes = reinterpret_cast<char*>(items.data());
    parallel_for(values.size(), 1 << 18, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            std::memcpy(bytes + i * sizeof(Word), &values[i % words * items.size() + i / words],
                        sizeof(Word));
        }
    });
}

template <class Item>
Array to_words(const std::vector<Item>& items) {
    return to_words<Item>(items.size(), 1, [&](std::size_t i) { return &items[i]; });
}

/// Without "visit_labels", a file has a visit for every medium.
PhotonRecords restore_records(const Scene& scene, const std::string& prefix, const Arrays& arrays) {
    PhotonRecords stored{.labels = std::vector<std::uint32_t>(scene.media.size() - 1)};
    std::iota(stored.labels.begin(), stored.labels.end(), 1);
    if (const std::string path = prefix + "visit_labels"; arrays.contains(path)) {
        const Zeroed<Word>& labels = values_at<Word>(arrays, path);
        stored.labels.assign(labels.begin(), labels.end());
        require(std::ranges::is_sorted(labels), path);
    }
    stored.photons.resize(values_at<Word>(arrays, prefix + "photons").size() * sizeof(Word) /
                          sizeof(DetectedPhoton));
    stored.visits.resize(stored.photons.size() * stored.labels.size());
    from_words(arrays, prefix + "photons", std::span(stored.photons));
    from_words(arrays, prefix + "visits", std::span(stored.visits));

    PhotonRecords records{recorded_labels(scene), std::move(stored.photons)};
    for (std::size_t row = 0; row < records.photons.size(); ++row) {
        for (const std::uint32_t label : records.labels) {
            records.visits.push_back(stored.visit(row, label));
        }
    }
    if (scene.polarised && !records.photons.empty()) {
        records.stokes.resize(records.photons.size());
        from_words(arrays, prefix + "stokes", std::span(records.stokes));
    }
    if (const std::string path = prefix + "first_left_out"; arrays.contains(path)) {
        const auto& family = values_at<std::uint64_t>(arrays, path);
        require(family.size() == 2, path);
        records.first_left_out = {family[0], static_cast<std::uint32_t>(family[1])};
    }
    return records;
}

}  // namespace

void store_tallies(const Tallies& tallies, const std::string& prefix, Arrays& arrays) {
    std::vector<std::uint64_t> ledger;
    for (const auto& [seed, numbers] : tallies.done) {
        for (const Range range : numbers.ranges()) {
            ledger.insert(ledger.end(), {seed, range.first, range.end});
        }
    }
    arrays[prefix + "done"] = {
        Zeroed<std::uint64_t>(ledger.begin(), ledger.end()), {ledger.size() / 3, 3}, {}, "1"};
    for (const auto& [name, member] : tile_sums) {
        const TileSums& sums = tallies.*member;
        const std::vector<std::size_t> lit = sums.lit_tiles();
        arrays[prefix + name + "_tiles"] = {
            Zeroed<std::uint64_t>(lit.begin(), lit.end()), {lit.size()}, {}, "1"};
        arrays[prefix + name] =
            to_words<Sum>(lit.size(), sums.sums_per_tile(), [&](std::size_t i) { return sums.tile(lit[i]); });
    }
    arrays[prefix + "photons"] = to_words(tallies.records.photons);
    arrays[prefix + "visits"] = to_words(tallies.records.visits);
    if (!tallies.records.stokes.empty()) {
        arrays[prefix + "stokes"] = to_words(tallies.records.stokes);
    }
    // Without families, a full list says as much.
    if (const auto& family = tallies.records.first_left_out; family && tallies.layout.family_counters > 0) {
        arrays[prefix + "first_left_out"] = {
            Zeroed<std::uint64_t>{family->first, family->second}, {2}, {}, "1"};
    }
    if (const auto& labels = tallies.records.labels;
        !labels.empty() && labels.size() < tallies.layout.path_columns) {
        arrays[prefix + "visit_labels"] = {
            Zeroed<Word>(labels.begin(), labels.end()), {labels.size()}, {}, "1"};
    }
}

Tallies restore_tallies(const Scene& scene, const std::string& prefix, const Arrays& arrays) {
    Tallies tallies(scene);
    const auto& ledger = values_at<std::uint64_t>(arrays, prefix + "done");
    for (std::size_t i = 0; i + 2 < ledger.size(); i += 3) {
        tallies.done[static_cast<std::uint32_t>(ledger[i])].add({ledger[i + 1], ledger[i + 2]});
    }
    for (const auto& [name, member] : tile_sums) {
        TileSums& sums = tallies.*member;
        const std::string path = prefix + name;
        const auto& lit = values_at<std::uint64_t>(arrays, path + "_tiles");
        require(std::ranges::all_of(lit, [&](std::uint64_t tile) { return tile < sums.tile_count(); }),
                path + "_tiles");
        from_words(arrays, path, sums.light({lit.begin(), lit.end()}));
    }
    tallies.records = restore_records(scene, prefix, arrays);
    return tallies;
}

std::uint64_t state_digest(const Tallies& tallies) {
    Digest digest;
    for (const auto& [name, member] : tile_sums) {
        const TileSums& sums = tallies.*member;
        // A tile of zeros counts as no tile: signed deposits may cancel on one device and not on two.
        for (const std::size_t index : sums.lit_tiles()) {
            const std::span tile(sums.tile(index), sums.sums_per_tile());
            if (std::ranges::any_of(tile, [](Sum sum) { return sum != 0; })) {
                digest.add_word(index).add_bytes(bytes_of(tile));
            }
        }
        digest.add_bytes(name);
    }
    if (!tallies.records.stokes.empty()) {
        digest.add(tallies.records.stokes);
    }
    return digest.add(tallies.records.photons, tallies.records.visits).value();
}

std::size_t state_bytes(const Tallies& tallies) {
    std::size_t bytes = tallies.records.photons.size() * sizeof(DetectedPhoton) +
                        tallies.records.visits.size() * sizeof(MediumVisit) +
                        tallies.records.stokes.size() * sizeof(StokesNumbers);
    for (const auto& [name, member] : tile_sums) {
        bytes += (tallies.*member).lit_tiles().size() * (tallies.*member).sums_per_tile() * sizeof(Sum);
    }
    return bytes;
}

}  // namespace mcsim
