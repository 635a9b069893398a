#include "sources/listings.hpp"

#include "sources/secret_json.hpp"
#include "sources/web_text.hpp"

namespace tokserve::sources {
namespace {

// Each text that follows `start`, up to the letter `end`.
std::vector<std::string> texts_between(std::string_view text, std::string_view start, char end) {
  std::vector<std::string> texts;
  for (std::size_t at = 0; (at = text.find(start, at)) != std::string_view::npos;) {
    at += start.size();
    const std::size_t stop = text.find(end, at);
    if (stop == std::string_view::npos) break;
    texts.emplace_back(text.substr(at, stop - at));
    at = stop;
  }
  return texts;
}

Listing names_in_list(const nlohmann::json& object, const char* list, const char* key) {
  const auto items = object.find(list);
  if (items == object.end() || !items->is_array()) return std::nullopt;
  std::vector<std::string> names;
  for (const nlohmann::json& item : *items) names.push_back(text_field(item, key));
  return names;
}

Listing within_folder(const Listing& keys, std::string_view folder) {
  if (!keys) return std::nullopt;
  std::vector<std::string> names;
  for (const std::string& key : *keys) {
    if (key.starts_with(folder)) names.push_back(key.substr(folder.size()));
  }
  return names;
}

}  // namespace

Listing read_hub_listing(const std::string& json) {
  return names_in_list(parse_quietly(json), "siblings", "rfilename");
}

Listing read_gcs_listing(const std::string& json, std::string_view folder) {
  const nlohmann::json object = parse_quietly(json);
  if (object.contains("nextPageToken")) return std::nullopt;
  return within_folder(names_in_list(object, "items", "name"), folder);
}

Listing read_s3_listing(std::string_view xml, std::string_view folder) {
  if (xml_text(xml, "IsTruncated") == "true") return std::nullopt;
  return within_folder(texts_between(xml, "<Key>", '<'), folder);
}

Listing read_index_page(std::string_view html) {
  std::vector<std::string> names = texts_between(html, "href=\"", '"');
  for (std::string& name : names) {
    if (name.starts_with("./")) name.erase(0, 2);
  }
  std::erase_if(names, [](const std::string& name) {
    return name.find_first_of(":?#") != std::string::npos;
  });
  return names;
}

}  // namespace tokserve::sources
