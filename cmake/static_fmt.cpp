// The functions of fmt 9 and 10 that their headers only declare, for a static build.
#include <fmt/format-inl.h>

namespace detail = fmt::detail;

template void detail::vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);
template char detail::decimal_point_impl<char>(locale_ref);
template detail::thousands_sep_result<char> detail::thousands_sep_impl<char>(locale_ref);

// spdlog includes format.h, and so compiles the callers of these itself.
template detail::dragonbox::decimal_fp<float> detail::dragonbox::to_decimal<float>(float) noexcept;
template detail::dragonbox::decimal_fp<double> detail::dragonbox::to_decimal<double>(double) noexcept;
