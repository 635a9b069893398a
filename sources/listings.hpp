#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reads what a source says of the files in a folder. `folder` is the start of their keys.
namespace tokserve::sources {

// Their names within the folder. Nothing if the text is no listing, or only a page of one.
using Listing = std::optional<std::vector<std::string>>;

[[nodiscard]] Listing read_hub_listing(const std::string& json);
[[nodiscard]] Listing read_gcs_listing(const std::string& json, std::string_view folder);
[[nodiscard]] Listing read_s3_listing(std::string_view xml, std::string_view folder);
// The links of a web server's index page, which stay percent-encoded.
[[nodiscard]] Listing read_index_page(std::string_view html);

}  // namespace tokserve::sources
