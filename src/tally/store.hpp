#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "tally/shelf.hpp"
#include "tally/tallies.hpp"

namespace mcsim {

/// The tallies of all stages of a run. Only the one that is being added to need be in memory. The others
/// must be kept, since a checkpoint has the sums of all, so beyond a small allowance they go to a scratch
/// file.
class TallyStore {
public:
    /// What is known of a stage without reading its sums.
    struct Ledger {
        std::map<std::uint32_t, RangeSet> done;  ///< as in Tallies
        std::uint64_t photons = 0;
        std::size_t records = 0;
        std::size_t state_bytes = 0;
        bool records_are_full = false;

        RangeSet done_with(std::uint32_t seed) const {
            return done.contains(seed) ? done.at(seed) : RangeSet();
        }
    };

    static constexpr std::size_t default_allowance = 64 << 20;  // bytes

    /// If the scratch file cannot be written in `folder`, all tallies stay in memory.
    TallyStore(Scene scene, std::filesystem::path folder, std::size_t allowance = default_allowance);

    std::size_t size() const { return ledgers_.size(); }
    const std::vector<Ledger>& ledgers() const { return ledgers_; }
    bool is_on_disk(std::size_t stage) const { return places_[stage].stub.has_value(); }

    /// Valid until the next `add`.
    std::shared_ptr<const Tallies> read(std::size_t stage) const;
    /// The same, but it may lack all else, and is then much faster.
    std::shared_ptr<const Tallies> read_counters(std::size_t stage) const;

    /// Says which stage is added to next, so that the last can leave the memory first.
    void turn_to(std::size_t stage);

    void add(std::size_t stage, Tallies more);
    void add(TallyStore other);

private:
    /// Neither is set while a stage has nothing.
    struct Place {
        std::shared_ptr<Tallies> held;
        std::optional<Shelf::Stub> stub;
    };

    std::shared_ptr<Tallies> fetch(std::size_t stage) const;
    void put_away(Place& place);

    Scene scene_;
    std::filesystem::path folder_;
    std::size_t allowance_;
    std::size_t allowance_used_ = 0;
    std::vector<Ledger> ledgers_;
    std::vector<Place> places_;
    std::size_t current_ = 0;
    std::unique_ptr<Shelf> shelf_;
};

}  // namespace mcsim
