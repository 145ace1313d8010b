// Bytecode is printed in the generic form, and then read as any other text. So both give one graph.

#include <algorithm>
#include <map>
#include <ranges>

#include "base/progress.h"
#include "base/strings.h"
#include "formats/mlir/bytecode_entries.h"
#include "formats/mlir/modules.h"
#include "formats/mlir/reader.h"
#include "formats/mlir/tokens.h"

namespace irlens::mlir {
namespace {

constexpr std::string_view kMagic = "ML\xefR";

// The versions that changed the encoding.
constexpr unsigned kDialectVersions = 1;
constexpr unsigned kLazyLoading = 2;
constexpr unsigned kUseListOrders = 3;
constexpr unsigned kElidedLocations = 4;
constexpr unsigned kNativeProperties = 5;
constexpr unsigned kLatestVersion = 6;

enum Section : std::uint8_t {
  strings,
  dialect_names,
  entries,
  entry_offsets,
  ir,
  resources,
  resource_offsets,
  properties = 8
};

class BytecodePrinter {
 public:
  BytecodePrinter(std::string_view file, Backing& backing)
      : file_(file), backing_(backing), entries_(file, backing) {}
  std::string print();

  std::uint64_t version = 0;
  std::string_view producer;

 private:
  struct Name {
    std::string text;
    bool is_registered = false;
  };
  // Values are numbered through the regions of one isolated operation.
  struct Numbering {
    std::uint64_t next = 0;
    std::uint64_t end = 0;
  };

  Stream section(Section id) const;
  void read_strings();
  void read_dialects();
  void read_entries();
  void read_resources();
  void skip_use_lists(Stream& in, std::uint64_t values) const;
  void print_region(Stream& in, std::uint64_t first_value, unsigned depth);
  void print_block(Stream& in, std::uint64_t number, Numbering& values, unsigned depth);
  void print_operation(Stream& in, Numbering& values, unsigned depth);

  std::string_view file_;
  Backing& backing_;
  Entries entries_;
  std::map<unsigned, Stream> sections_;
  std::vector<std::string_view> dialects_;
  std::vector<Name> names_;
  std::vector<std::string_view> properties_;
  std::string out_;
};

Stream BytecodePrinter::section(Section id) const {
  const auto found = sections_.find(id);
  if (found == sections_.end() && id <= ir) fail("this MLIR bytecode is cut off or damaged");
  return found == sections_.end() ? Stream({}, file_.data()) : found->second;
}

// The lengths come last string first.
void BytecodePrinter::read_strings() {
  Stream in = section(strings);
  std::vector<std::uint64_t> lengths(in.count());
  for (std::uint64_t& length : lengths) length = in.number();
  for (const std::uint64_t length : std::views::reverse(lengths))
    entries_.strings.push_back(in.bytes(length).substr(0, length - 1));
}

void BytecodePrinter::read_dialects() {
  Stream in = section(dialect_names);
  for (std::uint64_t count = in.count(); count > 0; --count) {
    const auto [name, has_version] =
        version >= kDialectVersions ? in.flagged() : std::pair(in.number(), false);
    dialects_.push_back(entry_at(entries_.strings, name));
    if (has_version) in.section();
  }
  if (version >= kElidedLocations) in.number();
  for (std::size_t size = 0; !in.is_empty();) {
    const std::string_view dialect = entry_at(dialects_, in.number());
    for (std::uint64_t count = in.count(); count > 0; --count) {
      const auto [name, is_registered] =
          version >= kNativeProperties ? in.flagged() : std::pair(in.number(), true);
      const std::string_view own = entry_at(entries_.strings, name);
      names_.push_back({concat(dialect, own.empty() ? "" : ".", own), is_registered});
      size += names_.back().text.size();
      if (size > 16 * file_.size()) fail("this MLIR bytecode is damaged");
    }
  }
}

void BytecodePrinter::read_entries() {
  Stream in = section(entry_offsets);
  Stream data = section(entries);
  const std::uint64_t attributes = in.count();
  in.number();
  while (!in.is_empty()) {
    const std::string_view dialect = entry_at(dialects_, in.number());
    for (std::uint64_t count = in.count(); count > 0; --count) {
      const auto [size, is_encoded] = in.flagged();
      (entries_.attributes.size() < attributes ? entries_.attributes : entries_.types)
          .push_back({dialect, data.bytes(size), is_encoded});
    }
  }
  Stream stored = section(properties);
  for (std::uint64_t count = stored.is_empty() ? 0 : stored.count(); count > 0; --count)
    properties_.push_back(stored.blob());
}

void BytecodePrinter::read_resources() {
  Stream in = section(resource_offsets);
  Stream data = section(resources);
  if (in.is_empty()) return;
  // The groups that belong to no dialect come first.
  for (auto external = static_cast<std::int64_t>(in.count()); !in.is_empty(); --external) {
    in.number();
    for (std::uint64_t count = in.count(); count > 0; --count) {
      const std::string key(entry_at(entries_.strings, in.number()));
      Stream entry(data.bytes(in.number()), file_.data());
      const bool is_blob = in.byte() == 0;
      if (external > 0) continue;
      entries_.resources.push_back(key);
      if (!is_blob || entry.is_empty()) continue;
      const std::array sizes{entry.number(), entry.number()};
      entry.align(sizes[0]);
      backing_.blobs[key] = {
          static_cast<std::uint64_t>(entry.bytes(sizes[1]).data() - file_.data()), sizes[1]};
    }
  }
}

void BytecodePrinter::skip_use_lists(Stream& in, std::uint64_t values) const {
  for (std::uint64_t count = values > 1 ? in.count() : 1; count > 0; --count) {
    if (values > 1) in.number();
    for (std::uint64_t uses = in.flagged().first; uses > 0; --uses) in.number();
  }
}

void BytecodePrinter::print_operation(Stream& in, Numbering& values, unsigned depth) {
  enum Part : std::uint8_t {
    has_attributes = 1,
    has_results = 2,
    has_operands = 4,
    has_successors = 8,
    has_regions = 16,
    has_use_lists = 32,
    has_properties = 64
  };
  constexpr std::size_t kMostGrowth = 2000;
  checkpoint();
  if (out_.size() + entries_.definitions.size() > kMostGrowth * file_.size())
    fail("this MLIR bytecode repeats itself more than any real file does");
  const Name& name = entry_at(names_, in.number());
  const unsigned parts = in.byte();
  const std::string location = entries_.attribute(in.number());
  const std::string attributes =
      (parts & has_attributes) != 0 ? entries_.dictionary_entries(in.number()) : "";
  const std::string own =
      (parts & has_properties) != 0
          ? entries_.properties(name.text, entry_at(properties_, in.number()), name.is_registered)
          : "";
  const std::uint64_t results = (parts & has_results) != 0 ? in.count() : 0;
  std::string types;
  for (std::uint64_t i = 0; i < results; ++i) {
    append(types, i > 0 ? ", " : "", entries_.type(in.number()));
    append(out_, '%', values.next++, i + 1 < results ? ", " : " = ");
  }
  append(out_, string_literal(name.text), '(');
  for (std::uint64_t count = (parts & has_operands) != 0 ? in.count() : 0; count > 0; --count)
    append(out_, '%', in.number(), ',');
  out_ += ")[";
  for (std::uint64_t count = (parts & has_successors) != 0 ? in.count() : 0; count > 0; --count)
    append(out_, "^bb", in.number(), ',');
  append(out_, "] <{", own, "}>");
  if ((parts & has_use_lists) != 0) skip_use_lists(in, results);
  if ((parts & has_regions) != 0) {
    const auto [count, is_isolated] = in.flagged();
    Stream nested = is_isolated && version >= kLazyLoading && count > 0 ? in.section().second
                                                                        : Stream({}, nullptr);
    for (std::uint64_t i = 0; i < count; ++i) {
      out_ += i == 0 ? " (" : ", ";
      print_region(is_isolated && version >= kLazyLoading ? nested : in,
                   is_isolated ? 0 : values.end, depth + 1);
      out_ += i + 1 == count ? ")" : "";
    }
  }
  append(out_, " {", attributes, "} : () -> (", types, ") loc(", location, ")\n");
}

void BytecodePrinter::print_block(Stream& in, std::uint64_t number, Numbering& values,
                                  unsigned depth) {
  const auto [operations, has_arguments] = in.flagged();
  const std::uint64_t arguments = has_arguments ? in.count() : 0;
  if (depth > 0) append(out_, "^bb", number, '(');
  for (std::uint64_t i = 0; i < arguments; ++i) {
    const auto [type, has_location] =
        version >= kElidedLocations ? in.flagged() : std::pair(in.number(), true);
    append(out_, '%', values.next++, ": ", entries_.type(type));
    append(out_, has_location ? concat(" loc(", entries_.attribute(in.number()), ')') : "", ',');
  }
  if (depth > 0) out_ += "):\n";
  if (has_arguments && version >= kUseListOrders && in.byte() != 0) skip_use_lists(in, arguments);
  for (std::uint64_t i = 0; i < operations; ++i) print_operation(in, values, depth);
}

void BytecodePrinter::print_region(Stream& in, std::uint64_t first_value, unsigned depth) {
  if (depth > kMaxNesting) fail("its regions nest more than {} deep", kMaxNesting);
  out_ += "{\n";
  const std::uint64_t blocks = in.count();
  Numbering values{first_value, first_value + (blocks > 0 ? in.number() : 0)};
  for (std::uint64_t number = 0; number < blocks; ++number) print_block(in, number, values, depth);
  out_ += '}';
}

std::string BytecodePrinter::print() {
  Stream in(file_.substr(kMagic.size()), file_.data());
  version = in.number();
  if (version > kLatestVersion)
    fail("this is version {} of MLIR's bytecode, and irlens reads up to {}; print it as text",
         version, kLatestVersion);
  producer = in.bytes(in.rest().find('\0'));
  in.byte();
  while (!in.is_empty()) sections_.insert(in.section());
  read_strings();
  read_dialects();
  read_entries();
  read_resources();
  Stream operations = section(ir);
  Numbering values;
  print_block(operations, 0, values, 0);
  return std::move(out_ += entries_.definitions);
}

}  // namespace

bool recognises_bytecode(std::string_view bytes) { return bytes.starts_with(kMagic); }

Builder read_bytecode(const Input& input) {
  Builder builder;
  Backing backing{.blob_source = builder.add(input.source)};
  BytecodePrinter printer(input.bytes(), backing);
  const auto text = std::make_shared<Source>(printer.print());
  const Mapping mapping(*text);
  backing.source = builder.add(text);
  backing.text = mapping.bytes();
  read_modules(builder, backing);
  builder.info().format_version = builder.copy(concat("bytecode ", printer.version));
  builder.info().producer = builder.copy(printer.producer);
  return builder;
}

}  // namespace irlens::mlir
