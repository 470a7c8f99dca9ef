#pragma once

#include <string>
#include <vector>

#include "input/load.hpp"

namespace mcsim {

/// One input of a batch.
struct BatchInput {
    std::string name;    ///< of its result; no two are the same
    std::string source;  ///< the file, or the manifest and the entry
    InputRequest request;
    std::string error;  ///< set if the argument could not even be expanded
};

/// Expands files, folders and manifests (docs/batches.md). The flags of `common` apply to every input.
std::vector<BatchInput> find_batch_inputs(const std::vector<std::string>& arguments,
                                          const InputRequest& common);

}  // namespace mcsim
