#include "tally/store.hpp"

#include <system_error>
#include <utility>

#include "tally/state.hpp"

namespace mcsim {
namespace {

std::size_t memory_of(const std::shared_ptr<Tallies>& tallies) {
    return tallies ? state_bytes(*tallies) +
                         (tallies->volume.tile_count() + tallies->sensitivity.tile_count()) * sizeof(void*)
                   : 0;
}

}  // namespace

TallyStore::TallyStore(Scene scene, std::filesystem::path folder, std::size_t allowance)
    : scene_(std::move(scene)),
      folder_(std::move(folder)),
      allowance_(allowance),
      ledgers_(scene_.stages()),
      places_(scene_.stages()) {}

std::shared_ptr<Tallies> TallyStore::fetch(std::size_t stage) const {
    const Place& place = places_.at(stage);
    if (place.held) {
        return place.held;
    }
    const Scene scene = scene_.at_stage(stage);
    return std::make_shared<Tallies>(
        place.stub && shelf_ ? restore_tallies(scene, "", shelf_->get(*place.stub)) : Tallies(scene));
}

std::shared_ptr<const Tallies> TallyStore::read(std::size_t stage) const {
    return fetch(stage);
}

std::shared_ptr<const Tallies> TallyStore::read_counters(std::size_t stage) const {
    std::optional stub = places_.at(stage).stub;
    if (!stub) {
        return fetch(stage);
    }
    for (const char* path :
         {"volume", "volume_tiles", "sensitivity", "sensitivity_tiles", "photons", "visits"}) {
        stub->entries[path] = {stub->entries[path].header};
    }
    return std::make_shared<Tallies>(restore_tallies(scene_.at_stage(stage), "", shelf_->get(*stub)));
}

void TallyStore::put_away(Place& place) {
    if (place.held && allowance_used_ + memory_of(place.held) > allowance_) {
        try {
            shelf_ = shelf_ ? std::move(shelf_) : std::make_unique<Shelf>(folder_);
            Arrays arrays;
            store_tallies(*place.held, "", arrays);
            place = {.stub = shelf_->put(arrays)};
        } catch (const std::system_error&) {
            allowance_ = SIZE_MAX;  // A full disk must not end a run that may well fit in memory.
        }
    }
    allowance_used_ += memory_of(place.held);
}

void TallyStore::turn_to(std::size_t stage) {
    if (stage != current_) {
        allowance_used_ -= memory_of(places_.at(stage).held);
        put_away(places_[std::exchange(current_, stage)]);
    }
}

void TallyStore::add(std::size_t stage, Tallies more) {
    turn_to(stage);
    places_[stage] = {.held = fetch(stage)};
    Tallies& tallies = *places_[stage].held;
    tallies.add(std::move(more));
    ledgers_[stage] = {
        tallies.done, tallies.photons(), tallies.records.photons.size(), state_bytes(tallies),
        tallies.records.first_left_out || tallies.records.photons.size() >= tallies.max_records};
}

// A new store takes the sums, so that the scratch file does not grow with every store that is added.
void TallyStore::add(TallyStore other) {
    TallyStore sum(scene_, folder_, allowance_);
    for (std::size_t stage = 0; stage < size(); ++stage) {
        for (TallyStore* part : {this, &other}) {
            sum.add(stage, std::move(*part->fetch(stage)));
            part->places_[stage] = {};
        }
    }
    *this = std::move(sum);
}

}  // namespace mcsim
