// How a mesh's triangles hang together: its seams, and its separate closed surfaces, the shells.

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "geometry/mesh.hpp"

namespace mcsim::geometry {
namespace {

/// Moves coordinates that agree to single precision onto one value.
void join_coordinates(std::vector<Triangle>& triangles, int axis, double tolerance) {
    std::vector<double*> values;
    for (Triangle& triangle : triangles) {
        for (Vec3& corner : triangle) {
            values.push_back(&corner[axis]);
        }
    }
    std::ranges::sort(values, {}, [](const double* value) { return *value; });
    for (std::size_t i = 1; i < values.size(); ++i) {
        *values[i] = *values[i] - *values[i - 1] <= tolerance ? *values[i - 1] : *values[i];
    }
}

/// Those that an odd number of triangles share.
std::vector<std::pair<Vec3, Vec3>> open_edges(const std::vector<Triangle>& triangles) {
    std::vector<std::pair<Vec3, Vec3>> edges;
    for (const Triangle& triangle : triangles) {
        for (int i = 0; i < 3; ++i) {
            if (triangle[i] != triangle[(i + 1) % 3]) {
                edges.emplace_back(std::minmax(triangle[i], triangle[(i + 1) % 3]));
            }
        }
    }
    std::ranges::sort(edges);
    std::vector<std::pair<Vec3, Vec3>> open;
    for (const auto& edge : edges) {
        if (!open.empty() && open.back() == edge) {
            open.pop_back();
        } else {
            open.push_back(edge);
        }
    }
    return open;
}

/// Triangles that share a corner are of one shell.
std::vector<std::vector<Triangle>> shells_of(const std::vector<Triangle>& triangles) {
    std::vector<std::pair<Vec3, std::size_t>> corners;
    for (std::size_t i = 0; i < 3 * triangles.size(); ++i) {
        corners.emplace_back(triangles[i / 3][i % 3], i / 3);
    }
    std::ranges::sort(corners);
    std::vector<std::size_t> parents(triangles.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root = [&](std::size_t i) {
        while (parents[i] != i) {
            i = parents[i] = parents[parents[i]];
        }
        return i;
    };
    for (std::size_t i = 1; i < corners.size(); ++i) {
        if (corners[i].first == corners[i - 1].first) {
            parents[root(corners[i].second)] = root(corners[i - 1].second);
        }
    }
    std::map<std::size_t, std::size_t> places;
    std::vector<std::vector<Triangle>> shells;
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        const std::size_t place = places.try_emplace(root(i), shells.size()).first->second;
        (place < shells.size() ? shells[place] : shells.emplace_back()).push_back(triangles[i]);
    }
    return shells;
}

struct Sample {
    Vec3 point;
    std::size_t shell;
};

/// Points near the corners of up to some hundred triangles of each shell, by rising z.
std::vector<Sample> samples_of(const std::vector<std::vector<Triangle>>& shells) {
    const std::size_t most = std::max<std::size_t>(4, std::min<std::size_t>(256, 16384 / shells.size()));
    std::vector<Sample> samples;
    for (std::size_t shell = 0; shell < shells.size(); ++shell) {
        for (std::size_t i = 0; i < shells[shell].size(); i += shells[shell].size() / most + 1) {
            const Triangle& t = shells[shell][i];
            for (int k = 0; k < 3; ++k) {
                samples.push_back(
                    {t[k] + (t[(k + 1) % 3] - t[k]) * 0.00618 + (t[(k + 2) % 3] - t[k]) * 0.00414, shell});
            }
        }
    }
    std::ranges::stable_sort(samples, {}, [](const Sample& sample) { return sample.point[2]; });
    return samples;
}

/// For each of the other shells that has samples within this one: how many.
std::map<std::size_t, std::size_t> samples_within(const std::vector<Triangle>& shell, std::size_t own,
                                                  const std::vector<Sample>& samples) {
    std::set<const Sample*> within;
    for (const Triangle& t : shell) {
        const auto [low, high] = std::minmax({t[0][2], t[1][2], t[2][2]});
        const auto [left, right] = std::minmax({t[0][1], t[1][1], t[2][1]});
        for (auto at = std::ranges::lower_bound(samples, low, {}, [](const Sample& s) { return s.point[2]; });
             at != samples.end() && at->point[2] <= high; ++at) {
            const Vec3& point = at->point;
            if (at->shell != own && point[1] >= left && point[1] <= right &&
                crossing_of(t, point).value_or(INFINITY) < point[0] && !within.insert(&*at).second) {
                within.erase(&*at);
            }
        }
    }
    std::map<std::size_t, std::size_t> counts;
    for (const Sample* sample : within) {
        ++counts[sample->shell];
    }
    return counts;
}

}  // namespace

void close_seams(std::vector<Triangle>& triangles) {
    auto open = open_edges(triangles);
    if (!open.empty()) {
        double largest = 0;
        for (const Triangle& triangle : triangles) {
            largest = std::max({largest, norm(triangle[0]), norm(triangle[1]), norm(triangle[2])});
        }
        for (int axis = 0; axis < 3; ++axis) {
            join_coordinates(triangles, axis, 3e-7 * largest);
        }
        open = open_edges(triangles);
    }
    if (!open.empty()) {
        const Vec3& at = open[0].first;
        throw InputError(concat("the surface is not closed, so it has no inside: ", open.size(),
                                " edges border a hole, the first at (", at[0], ", ", at[1], ", ", at[2],
                                "). Fill the holes in a mesh editor"));
    }
    std::erase_if(triangles, [](const Triangle& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
    std::vector<Triangle> sorted = triangles;
    std::ranges::for_each(sorted, std::ranges::sort);
    std::ranges::sort(sorted);
    if (std::unique(sorted.begin(), sorted.end()) - sorted.begin() <= std::ssize(triangles) / 2) {
        throw InputError(triangles.empty() ? "the surface has no triangles"
                                           : "the surface has no inside: its triangles are each given twice");
    }
}

std::vector<std::vector<Triangle>> bodies_of(std::vector<Triangle> triangles) {
    const std::vector shells = shells_of(triangles);
    if (shells.size() < 2) {
        return {std::move(triangles)};
    }
    const std::vector samples = samples_of(shells);
    std::vector<std::size_t> totals(shells.size());
    for (const Sample& sample : samples) {
        ++totals[sample.shell];
    }
    std::vector<std::vector<std::size_t>> inner(shells.size());
    std::vector<bool> is_inner(shells.size());
    for (std::size_t i = 0; i < shells.size(); ++i) {
        for (const auto& [other, count] : samples_within(shells[i], i, samples)) {
            if (count == totals[other]) {
                inner[i].push_back(other);
                is_inner[other] = true;
            }
        }
    }
    std::vector<std::vector<Triangle>> bodies;
    for (std::size_t i = 0; i < shells.size(); ++i) {
        if (!is_inner[i]) {
            bodies.push_back(shells[i]);
            for (const std::size_t other : inner[i]) {
                bodies.back().insert(bodies.back().end(), shells[other].begin(), shells[other].end());
            }
        }
    }
    return bodies;
}

}  // namespace mcsim::geometry
