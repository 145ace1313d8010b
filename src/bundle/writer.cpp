#include "formats/snapshot/writer.h"

#include <algorithm>
#include <set>

#include "analysis/explain/explanation.h"
#include "base/fail.h"
#include "base/file_names.h"
#include "base/json_writer.h"
#include "base/strings.h"
#include "formats/bundle/schema.h"
#include "formats/snapshot/excerpt.h"
#include "irlens/bundle.h"
#include "irlens/draw.h"
#include "irlens/load.h"
#include "irlens/print.h"
#include "model/failure_site.h"
#include "model/names.h"
#include "os/new_files.h"
#include "os/output_file.h"
#include "share/free_text.h"
#include "share/shareable.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;
using bundle_format::kManifest;
using bundle_format::kSnapshot;

constexpr const char* kTraceback = "traceback.txt";
constexpr const char* kExplanation = "explanation.txt";
constexpr const char* kDrawing = "neighbourhood.svg";
constexpr const char* kPage = "viewer.html";
constexpr const char* kBackendText = "backend.txt";

// Of several processes that find the same folder empty, only one can make the first file.
bool claim(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  std::error_code unreadable;
  if (error && !fs::exists(fs::symlink_status(folder, unreadable)))
    fail("cannot make {}: {}", folder.string(), error.message());
  if (error || !fs::is_empty(folder, unreadable)) return false;
  return create_exclusively(folder / kTraceback);
}

fs::path claim_folder(const fs::path& wanted) {
  if (wanted.empty()) fail("a bundle needs a folder");
  for (unsigned number = 1;; ++number) {
    if (fs::path folder = bundle_format::numbered_folder(wanted, number); claim(folder))
      return folder;
  }
}

// The nodes within two edges of the subject, or within one if a widely used value makes that too
// many.
Selection neighbourhood(const Model& model, Subject subject) {
  constexpr std::size_t kMaxCentres = 8;
  constexpr std::size_t kMaxNodes = 40;
  Query query;
  for (const NodeId id : nodes_at(model, subject)) {
    if (query.nodes.size() < kMaxCentres) query.nodes.push_back(node_address(model, id));
  }
  if (!std::holds_alternative<NodeId>(subject)) return {model, query};
  const Selection wide(model, {.around = query.nodes, .radius = 2});
  const auto shown = std::ranges::count_if(model[model[std::get<NodeId>(subject)].graph].nodes,
                                           [&](NodeId id) { return wide.shows(id); });
  return std::cmp_less_equal(shown, kMaxNodes) ? wide : Selection(model, {.around = query.nodes});
}

class BundleWriter {
 public:
  BundleWriter(const Model& model, const Failure& failure, const BundleOptions& options)
      : model_(model),
        failure_(failure),
        options_(options),
        keeps_weights_(options.weights && !options.redact),
        filter_(share::keep_for(keeps_weights_, options.redact, share::Keep::scalars)),
        bundle_{claim_folder(options.folder)} {}
  Bundle write() &&;

 private:
  bool write_part(const std::string& name, const std::function<std::string()>& make);
  void write_attachments();
  std::string manifest();

  const Model& model_;
  const Failure& failure_;
  const BundleOptions& options_;
  bool keeps_weights_;
  share::Filter filter_;
  std::optional<Model> shared_;
  Bundle bundle_;
  std::vector<std::string> attached_;
};

bool BundleWriter::write_part(const std::string& name, const std::function<std::string()>& make) {
  try {
    write_file(bundle_.folder / name, make());
    return true;
  } catch (const std::exception& error) {
    bundle_.problems.push_back(concat(name, ": ", error.what()));
  } catch (...) {
    bundle_.problems.push_back(concat(name, ": an exception of unknown type"));
  }
  return false;
}

void BundleWriter::write_attachments() {
  std::set<std::string> taken{kManifest, kSnapshot, kTraceback,  kExplanation,
                              kDrawing,  kPage,     kBackendText};
  for (const Attachment& attachment : options_.attachments) {
    const std::string name = unused_file_name(filter_.with_short_paths(attachment.name), taken);
    const auto content = [&] {
      if (options_.redact) fail("a redacted bundle holds no attachments");
      // A shorter path would break the offsets of a binary file.
      std::string bytes = attachment.bytes();
      return share::is_binary(bytes) ? bytes : filter_.with_short_paths(bytes);
    };
    if (write_part(name, content)) attached_.push_back(name);
  }
}

std::string BundleWriter::manifest() {
  const snapshot_format::Excerpt kept(shared_ ? *shared_ : model_, {});
  JsonWriter json;
  const auto write_site = [&]<class Id>(const snapshot_format::Kept<Id>& rows) {
    const Id* id = failure_.subject ? std::get_if<Id>(&*failure_.subject) : nullptr;
    if (id != nullptr && rows.contains(*id))
      json.field(bundle_format::kSubjectKeys[Subject(*id).index()], rows.number(*id));
  };
  json.object([&] {
    json.field(bundle_format::kVersionKey, bundle_format::kVersion);
    write_site(kept.nodes);
    write_site(kept.values);
    write_site(kept.graphs);
    json.field("error", filter_.error(failure_.error));
    json.field("traceback", filter_.traceback(failure_.traceback, failure_.error));
    json.key("attachments").array(attached_, [&](const std::string& name) { json.value(name); });
    json.key("problems").array(bundle_.problems, [&](const std::string& problem) {
      json.value(filter_.error(problem));
    });
  });
  return json.finish();
}

Bundle BundleWriter::write() && {
  filter_.learn(failure_.traceback);
  filter_.learn(failure_.error);
  write_part(kSnapshot, [&] {
    return snapshot_format::write(shared_.emplace(filter_.model(model_)), {}, keeps_weights_);
  });
  write_part(kTraceback, [&] {
    return failure_.traceback.empty() ? filter_.error(failure_.error) + '\n'
                                      : filter_.traceback(failure_.traceback, failure_.error);
  });
  write_attachments();
  if (shared_ && find<std::string_view>(shared_->info().metadata, keys::kBackendText) != nullptr)
    write_part(kBackendText, [&] { return backend_text(*shared_); });
  write_part(kManifest, [&] { return manifest(); });

  // The remaining parts are made from the stored snapshot, so they cannot show a weight that it
  // left out.
  const std::size_t problems = bundle_.problems.size();
  std::optional<Model> stored;
  write_part(kExplanation, [&] { return explain_failure(stored.emplace(load(bundle_.folder))); });
  if (stored) {
    write_part(kDrawing, [&] {
      const auto site = find_failure_site(*stored);
      return draw(*stored, DrawFormat::svg,
                  {.selection = site ? neighbourhood(*stored, *site) : Selection()});
    });
    write_part(kPage, [&] {
      return draw(*stored, DrawFormat::html, {.weights = keeps_weights_, .title = "failure"});
    });
  }
  if (bundle_.problems.size() > problems) write_part(kManifest, [&] { return manifest(); });
  return std::move(bundle_);
}

}  // namespace

Bundle write_bundle(const Model& model, const Failure& failure, const BundleOptions& options) {
  return BundleWriter(model, failure, options).write();
}

}  // namespace irlens
