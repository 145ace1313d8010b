// Turns Python's keywords into the values that a request's options take, which are the strings that
// the command line would give. The request then checks them in the same way for both.

#include "keywords.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"

namespace irlens::python {
namespace {

using requests::Option;

[[noreturn]] void wrong_type(const Option& option, std::string_view wanted, nb::handle value) {
  throw nb::type_error(concat(option.keyword(), "= takes ", wanted, ", not ",
                              from_str(value.type().attr("__name__")))
                           .c_str());
}

bool is_number(nb::handle value) { return PyNumber_Check(value.ptr()) != 0; }

bool is_list(nb::handle value) {
  return !nb::isinstance<nb::str>(value) && !nb::isinstance<nb::bytes>(value) &&
         nb::hasattr(value, "__iter__");
}

std::string text_of(const Option& option, nb::handle value) {
  if (option.takes_nodes())
    return from_str(nb::module_::import_("irlens._keywords").attr("name_of")(value));
  if (option.takes_paths()) {
    std::filesystem::path path;
    if (!nb::try_cast(value, path)) wrong_type(option, "a path", value);
    return path.string();
  }
  if (!nb::isinstance<nb::str>(value) && !is_number(value))
    wrong_type(option, option.takes_number() ? "a number" : "a string", value);
  return from_str(nb::str(value));
}

// `(a, b)`, or a list of such pairs.
void append_pairs(std::vector<std::string>& texts, const Option& option, nb::handle value) {
  const nb::list items = is_list(value) ? nb::list(value) : nb::list(nb::make_tuple(value));
  if (items.empty() || is_list(items[0])) {
    for (const nb::handle pair : items) append_pairs(texts, option, pair);
    return;
  }
  if (items.size() != 2) fail("{}= takes two values at a time", option.keyword());
  for (const nb::handle item : items) texts.push_back(text_of(option, item));
}

// `{"batch": 2}` for NAME=N, and `{"x": [1, 3]}` for NAME:[N,...].
void append_named(std::vector<std::string>& texts, const Option& option, const nb::dict& values) {
  for (const auto [name, value] : values) {
    std::vector<std::string> sizes;
    if (!is_list(value)) {
      texts.push_back(concat(text_of(option, name), '=', text_of(option, value)));
      continue;
    }
    for (const nb::handle size : value) sizes.push_back(text_of(option, size));
    texts.push_back(concat(text_of(option, name), ":[", join(sizes, ","), ']'));
  }
}

std::vector<std::string> texts_of(const Option& option, nb::handle value) {
  std::vector<std::string> texts;
  if (option.takes_pairs()) {
    append_pairs(texts, option, value);
  } else if (nb::isinstance<nb::dict>(value) && option.takes_named_values()) {
    append_named(texts, option, nb::borrow<nb::dict>(value));
  } else if (option.is_repeatable() && is_list(value)) {
    for (const nb::handle item : value) texts.push_back(text_of(option, item));
  } else {
    texts.push_back(text_of(option, value));
  }
  return texts;
}

void set_keyword(requests::Request& request, const Option& option, nb::handle value) {
  // A list is not left out by None, or `around=find(...)` that finds nothing would select all.
  if (value.is_none() && !option.is_repeatable()) return;
  if (!option.is_switch()) return request.set(option, texts_of(option, value));
  // Not by truth value alone, since `weights="no"` is true.
  if (!is_number(value)) wrong_type(option, "True or False", value);
  *std::get<bool*>(option.target) = static_cast<bool>(nb::bool_(value));
}

requests::Converted convert_in_process(const requests::Conversion& conversion) {
  using namespace nb::literals;
  const nb::gil_scoped_acquire lock;
  const auto or_none = [](const std::filesystem::path& path) {
    return path.empty() ? nb::none() : nb::cast(path);
  };
  const nb::object source = conversion.file.empty()
                                ? nb::bytes(conversion.content.data(), conversion.content.size())
                                : nb::cast(conversion.file);
  try {
    const nb::object result =
        nb::module_::import_("irlens._frameworks")
            .attr("convert")(source, "shape_inference"_a = conversion.shape_inference,
                             "as_network"_a = conversion.as_network,
                             "external_data_dir"_a = or_none(conversion.external_data_dir),
                             "profile"_a = or_none(conversion.profile));
    if (!nb::isinstance<nb::bytes>(result)) return nb::cast<SharedModel>(result);
    const auto bytes = nb::borrow<nb::bytes>(result);
    return std::string(bytes.c_str(), bytes.size());
  } catch (const nb::python_error& error) {
    if (!error.matches(nb::module_::import_("irlens").attr("Error"))) throw;
    throw Error(from_str(nb::str(error.value())));
  }
}

}  // namespace

const requests::Caller& python_caller() {
  static const requests::Caller kCaller{.uses_keywords = true, .convert = convert_in_process};
  return kCaller;
}

void fill(requests::Request& request, const nb::dict& keywords) {
  const requests::Options options = request.options();
  for (const auto [key, value] : keywords) {
    const std::string keyword = from_str(key);
    const auto option = std::ranges::find(options, keyword, &Option::keyword);
    if (option == options.end())
      throw nb::type_error(concat("there is no keyword '", keyword, '\'').c_str());
    set_keyword(request, *option, value);
  }
  request.validate();
}

requests::Input fill_for(const requests::Input& input, requests::Request& request,
                         const nb::dict& keywords) {
  const nb::object graph = keywords.attr("pop")("graph", nb::none());
  fill(request, keywords);
  return graph.is_none() ? input : input.with_graph(from_str(nb::str(graph)));
}

}  // namespace irlens::python
