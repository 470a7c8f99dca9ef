#include "jobs/merge.hpp"

#include <map>

#include "base/digest.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "input/dump.hpp"
#include "jobs/results.hpp"

namespace mcsim {
namespace {

/// What runs must have in common for their tallies to add.
std::uint64_t tally_fingerprint(Scene scene) {
    scene.photons = scene.replay ? scene.photons : 1;
    scene.seed = 1;
    scene = in_layout(0, scene);
    scene.output = {};
    scene.recording.trajectories = false;
    scene.recording.max_trajectory_points = Recording().max_trajectory_points;
    return input_fingerprint(std::move(scene));
}

/// A release, or a machine with less memory, may have summed less for the same input. What only `run` has is
/// then dropped, so that nothing is made from some of the photons alone.
void keep_shared_sums(Run& run, const Scene& other) {
    Scene scene = run.scene;
    scene.recording.errors = scene.recording.errors && other.recording.errors;
    scene.recording.complex = scene.recording.complex && other.recording.complex;
    if (scene.recording.errors == run.scene.recording.errors &&
        scene.recording.complex == run.scene.recording.complex) {
        return;
    }
    TallyStore store(scene, scene.output.folder);
    for (std::size_t stage = 0; stage < store.size(); ++stage) {
        const std::shared_ptr all = run.tallies.read(stage);
        Tallies kept(scene.at_stage(stage));
        const auto copy = [](const TileSums& from, TileSums& to) {
            to = from.reduced(to.tile_count() * tile_cells, to.batches());
        };
        copy(all->volume, kept.volume);
        copy(all->counters, kept.counters);
        copy(all->sensitivity, kept.sensitivity);
        kept.done = all->done;
        kept.records = all->records;
        store.add(stage, std::move(kept));
    }
    run.scene = scene;
    run.tallies = std::move(store);
}

/// The photons that one file held, by stage and seed.
struct Piece {
    Piece(std::filesystem::path of, const Run& run) : file(std::move(of)) {
        for (std::size_t i = 0; i < run.tallies.size(); ++i) {
            for (const auto& [seed, numbers] : run.tallies.ledgers()[i].done) {
                done[{i, seed}] = numbers;
            }
        }
    }

    std::filesystem::path file;
    std::map<std::pair<std::size_t, std::uint32_t>, RangeSet> done;
};

/// The run that a seed's shards belong to.
struct Whole {
    std::uint64_t photons = 0;
    std::uint32_t shards = 1;
    std::set<std::uint32_t> present;
    std::vector<std::string> unfinished;
};

void refuse_overlap(const std::vector<Piece>& earlier, const Piece& piece) {
    for (const Piece& other : earlier) {
        for (const auto& [key, numbers] : piece.done) {
            if (other.done.contains(key) && other.done.at(key).overlaps(numbers)) {
                throw InputError(concat(other.file.string(), " and ", piece.file.string(),
                                        " overlap: both hold some of the same photons of seed ", key.second,
                                        ". Give each shard once, or pool runs with different seeds"));
            }
        }
    }
}

void note_shard(std::map<std::uint32_t, Whole>& wholes, const Run& run, const std::filesystem::path& file) {
    Whole& whole =
        wholes.try_emplace(run.scene.seed, Whole{run.scene.photons, run.plan.shards}).first->second;
    if (whole.photons != run.scene.photons) {
        throw InputError(concat(file.string(), " is a shard of a different run: it has ", run.scene.photons,
                                " photons in all, and an earlier file with its seed has ", whole.photons));
    }
    whole.shards = std::max(whole.shards, run.plan.shards);
    whole.present.insert(run.plan.shard);
    if (run.is_unfinished()) {
        whole.unfinished.push_back(file.string());
    }
}

/// Empty if the seed's photons are all there.
std::string describe_gaps(const Run& merged, std::uint32_t seed, const Whole& whole) {
    const auto complete = [&](const TallyStore::Ledger& ledger) {
        return ledger.done_with(seed).size() >= whole.photons;
    };
    if (std::ranges::all_of(merged.tallies.ledgers(), complete)) {
        return "";
    }
    std::string gaps;
    std::uint64_t first = 1;
    const auto note_missing_before = [&](std::uint64_t end) {
        if (end > first + 1) {
            gaps += concat("; shards ", first, "/", whole.shards, " to ", end - 1, "/", whole.shards,
                           " are missing");
        } else if (end > first) {
            gaps += concat("; shard ", first, "/", whole.shards, " is missing");
        }
        first = end + 1;
    };
    std::ranges::for_each(whole.present, note_missing_before);
    note_missing_before(whole.shards + std::uint64_t{1});
    for (const std::string& file : whole.unfinished) {
        gaps += concat("; ", file, " is unfinished (`mcsim resume` finishes it)");
    }
    return gaps.empty() && whole.shards > 1
               ? "; the shards were cut in different ways, and some photons are missing"
               : gaps;
}

}  // namespace

std::uint64_t input_fingerprint(Scene scene) {
    scene.output.name = "any";
    scene.output.folder.clear();
    return Digest().add_bytes(scene_to_json(scene)).value();
}

bool continues(const Scene& stored, const Scene& asked) {
    const Scene as_stored = stored_scene(asked.output.name, {.input = scene_to_json(asked)});
    return (asked.seed_from_clock || stored.seed == asked.seed) && stored.photons >= asked.photons &&
           tally_fingerprint(stored) == tally_fingerprint(as_stored);
}

Run merge_runs(const std::vector<std::filesystem::path>& files, bool allow_gaps) {
    Run merged = open_run(files.at(0));
    const std::uint64_t fingerprint = tally_fingerprint(merged.scene);
    std::vector<Piece> pieces{Piece(files[0], merged)};
    std::map<std::uint32_t, Whole> wholes;
    note_shard(wholes, merged, files[0]);
    for (const std::filesystem::path& file : std::span(files).subspan(1)) {
        Run run = open_run(file);
        if (tally_fingerprint(run.scene) != fingerprint) {
            throw InputError(concat(file.string(), " and ", files[0].string(),
                                    " come from different scenes, or record ",
                                    "different things; compare their `mcsim -f FILE --dumpjson`"));
        }
        if (run.revision != merged.revision) {
            const bool is_older = run.revision < merged.revision;
            throw InputError(
                concat((is_older ? file : files[0]).string(), " is from an earlier release, which got wrong ",
                       (is_older ? run : merged).known_faults(), ", so its sums cannot be added to those of ",
                       (is_older ? files[0] : file).string(), "; run its input again"));
        }
        const Piece piece(file, run);
        refuse_overlap(pieces, piece);
        pieces.push_back(piece);
        note_shard(wholes, run, file);
        keep_shared_sums(merged, run.scene);
        keep_shared_sums(run, merged.scene);
        merged.tallies.add(std::move(run.tallies));
        merged.arithmetic.merge(run.arithmetic);
    }
    std::string gaps;
    for (const auto& [seed, whole] : wholes) {
        const std::string own = describe_gaps(merged, seed, whole);
        if (!own.empty() && gaps.empty()) {  // `resume` goes on with the scene's seed
            merged.scene.seed = seed;
            merged.scene.photons = whole.photons;
        }
        gaps += own;
    }
    if (!gaps.empty() && !allow_gaps) {
        throw InputError(
            concat("the run is not whole", gaps, ". Add what is missing, or merge the rest with --partial"));
    }
    if (!gaps.empty()) {
        merged.warnings.push_back("the run is not whole" + gaps);
    }
    merged.ending = gaps.empty() ? Ending::photons : Ending::shards;
    merged.plan.shard = merged.plan.shards = 1;
    merged.plan.until_error = merged.plan.error_of = "";
    merged.scene.recording.trajectories = false;
    std::ranges::fill(merged.looks, 0);
    return merged;
}

void extend_run(Run& run, std::uint64_t photons) {
    if (run.plan.shards > 1 || run.scene.replay) {
        throw InputError("-n cannot extend a shard or a replay; merge the shards first");
    }
    std::uint64_t pooled = 0;
    for (const TallyStore::Ledger& ledger : run.tallies.ledgers()) {
        const RangeSet own = ledger.done_with(run.scene.seed);
        pooled = ledger.photons - own.size();
        const std::uint64_t least = pooled + (own.empty() ? 0 : own.ranges().back().end);
        if (photons < least) {
            throw InputError(concat("-n ", photons, ": the file has already reached photon ", least,
                                    "; -n is the new total"));
        }
    }
    run.scene.photons = photons - pooled;
    if (run.ending == Ending::error) {
        run.plan.until_error = run.plan.error_of = "";
    }
    run.ending = Ending::checkpoint;
}

}  // namespace mcsim
