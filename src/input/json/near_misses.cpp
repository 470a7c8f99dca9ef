#include "input/json/near_misses.hpp"

#include <nlohmann/json.hpp>

#include "input/json/placeholders.hpp"
#include "input/options/plain.hpp"

namespace mcsim {
namespace {

/// A switch may be a number, and a name may have any case.
Json comparable(const Json& value) {
    return value.is_boolean()  ? Json(value.get<bool>() ? 1 : 0)
           : value.is_string() ? Json(lower_case(value.get<std::string>()))
                               : value;
}

bool takes_text(const Form& form) {
    return form.type == Form::Type::text || form.type == Form::Type::choice ||
           (form.alternative != nullptr && takes_text(*form.alternative));
}

}  // namespace

bool is_remark(const Option& option, const Json& value) {
    return value.is_string() && !takes_text(option.form) &&
           !Json::accept(lower_case(value.get<std::string>()));
}

bool is_in_force(const Node& section, const Option& option, const Json& value) {
    if (option.is(Option::never_read) || is_blank(value)) {
        return true;
    }
    const Node given = section[option.key];
    return comparable(given ? given.json() : default_of(option)) == comparable(value);
}

}  // namespace mcsim
