#include "bulk/record_source.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "bulk/conversation_hint.hpp"
#include "bulk/document_format.hpp"
#include "bulk/table.hpp"
#include "config/values.hpp"

namespace tokserve::bulk {
namespace {

// Spreadsheets on a Mac still offer to end lines with CR alone.
char newline_of(std::string_view head, bool is_table) {
  const std::size_t first = head.find_first_of("\r\n");
  const std::size_t next = head.find_first_not_of('\r', first);
  if (next == std::string_view::npos) {
    return first != std::string_view::npos && head.size() < FileHead::kBytes ? '\r' : '\n';
  }
  const bool has_lone_cr = head[next] != '\n';
  return has_lone_cr && (is_table || head.find('\n') == std::string_view::npos) ? '\r' : '\n';
}

std::optional<TableHeader> header_of(const FileHead& head, const ReadOptions& options,
                                     InputFormat format) {
  const RecordSyntax syntax{
      .format = format, .newline = newline_of(head.text, true), .has_quotes = options.has_quotes};
  const std::string usual = format == InputFormat::kTsv ? "\t,;|" : ",;\t|";
  return find_header(head.text, head.is_whole_file, options.columns.front(), syntax,
                     options.delimiter ? std::string(1, *options.delimiter) : usual);
}

// Prose may hold the column's name too, so a title needs a row that bears the header out.
bool is_plainly_table(std::string_view text, const TableHeader& header) {
  if (header.names.size() < 2) return false;
  if (header.syntax.skips_spaces) {  // As in "id, text, label", but also in any sentence.
    const auto is_word = [](const std::string& name) {
      return name.find(' ') == std::string::npos;
    };
    return header.names.size() > 2 && std::ranges::all_of(header.names, is_word) &&
           next_row_matches(header, text);
  }
  return config::trimmed(text.substr(0, header.begin)).empty() || next_row_matches(header, text);
}

std::string_view first_line_of(std::string_view text) {
  return config::trimmed(text.substr(0, text.find_first_of("\r\n")));
}

// Prose and logs start with a bracket too, as in "[1] See" and "[ ] To do".
bool starts_as_json(std::string_view text) {
  text = config::trimmed(text);
  if (!text.starts_with('[')) return text.starts_with('{');
  const std::string_view rest = config::trimmed(first_line_of(text).substr(1));
  const auto holds = [&](std::string_view part) { return rest.find(part) != std::string::npos; };
  const bool lists_strings = rest.starts_with('"') && (holds(R"(",")") || holds(R"(", ")"));
  return rest.empty() || rest == "]" || rest.starts_with('{') || lists_strings;
}

// Records below a comment, a code fence or a second row of headings are not lines of prose. Read as
// what they are, they get an error that says what to do.
std::optional<InputFormat> format_below_title(FileHead head, const ReadOptions& options) {
  constexpr int kMostTitleLines = 3;
  const std::string key = '"' + options.columns.front() + "\":";
  for (int line = 0; line < kMostTitleLines; ++line) {
    head.text = config::trimmed(head.text);
    head.text.remove_prefix(first_line_of(head.text).size());
    if (starts_as_json(head.text) && head.text.find(key) != std::string_view::npos) {
      return InputFormat::kJsonLines;
    }
    const std::optional<TableHeader> header = header_of(head, options, InputFormat::kCsv);
    if (header && is_plainly_table(head.text, *header) && next_row_matches(*header, head.text)) {
      return InputFormat::kCsv;
    }
  }
  return std::nullopt;
}

// JSON Lines may start with a bad record that is a list. No comma then joins it to the next line.
bool is_one_array(std::string_view text) {
  text = config::trimmed(text);
  if (!text.starts_with('[')) return false;
  const std::string_view line = first_line_of(text);
  const std::string_view next = config::trimmed(text.substr(line.size()));
  return next.empty() || line.find_last_of("[{,:") == line.size() - 1 ||
         next.find_first_of("]},:") == 0;
}

// A table of conversations has no column of text, and is no plain text either.
std::string hint_for_table(const FileHead& head, const ReadOptions& options) {
  if (!options.optional_columns.empty()) return {};
  ReadOptions trial = options;
  for (const std::string_view name : kConversationNames) {
    trial.columns = {std::string(name)};
    const std::optional<TableHeader> header = header_of(head, trial, InputFormat::kCsv);
    if (header && mentions_speaker(head.text.substr(header->end))) return conversation_hint(name);
  }
  return {};
}

// A document may well start with a brace, or have a table near its top.
std::optional<InputFormat> format_of_unnamed_records(const FileHead& head,
                                                     const ReadOptions& options) {
  const std::string key = '"' + options.columns.front() + '"';
  if (starts_as_json(head.text) && head.text.find(key) != std::string_view::npos) {
    return InputFormat::kJsonLines;
  }
  const std::optional<TableHeader> header = header_of(head, options, InputFormat::kCsv);
  if (header && header->begin == 0 && header->syntax.delimiter != '|' &&
      is_plainly_table(head.text, *header) && next_row_matches(*header, head.text)) {
    return InputFormat::kCsv;
  }
  return std::nullopt;
}

InputFormat choose_document_format(const FileHead& head, const ReadOptions& options,
                                   const InputFile& file) {
  const std::optional<InputFormat> named = file.named_format();
  if (named && named != InputFormat::kLines) return *named;
  if (options.expects_columns || options.names_field || options.delimiter) {
    if (!named && document_format(file)) return InputFormat::kFiles;
    return starts_as_json(head.text) ? InputFormat::kJsonLines : InputFormat::kCsv;
  }
  if (document_format(file)) return InputFormat::kFiles;
  return format_of_unnamed_records(head, options).value_or(InputFormat::kFiles);
}

}  // namespace

bool FileHead::is_enough() const noexcept {
  constexpr std::ptrdiff_t kEnoughLines = 64;  // For the longest title, a header and a row.
  return is_whole_file || text.size() >= kBytes || std::ranges::count(text, '\n') >= kEnoughLines;
}

InputFormat choose_format(const FileHead& head, const ReadOptions& options, RecordSource& source) {
  if (options.format) return *options.format;
  if (options.reads_documents) return choose_document_format(head, options, *source.file);
  const std::optional<InputFormat> named = source.file->named_format();
  const bool mentions_columns = options.expects_columns || options.names_field || options.delimiter;
  if (named && (named != InputFormat::kLines || !mentions_columns)) return *named;

  if (starts_as_json(head.text)) return InputFormat::kJsonLines;
  if (options.delimiter) return InputFormat::kCsv;
  const std::optional<TableHeader> header = header_of(head, options, InputFormat::kCsv);
  if (!header && !named) {
    if (const auto format = format_below_title(head, options)) return *format;
    if (!hint_for_table(head, options).empty()) return InputFormat::kCsv;
  }
  if (options.expects_columns) return InputFormat::kCsv;
  // As a table, it gets the error that the field is missing.
  if (!header) return options.names_field && !named ? InputFormat::kCsv : InputFormat::kLines;
  if (options.names_field || is_plainly_table(head.text, *header)) return InputFormat::kCsv;
  source.note = "it is read as lines of text; if line " +
                std::to_string(header->syntax.count_lines(head.text.substr(0, header->begin)) + 1) +
                " is a header, give --input-format csv";
  return InputFormat::kLines;
}

std::size_t read_head(const FileHead& head, const ReadOptions& options, RecordSource& source) {
  RecordSyntax& syntax = source.syntax;
  if (!syntax.is_table() || config::trimmed(head.text).empty()) {
    syntax.newline = newline_of(head.text, false);
    syntax.folds_crlf = syntax.format == InputFormat::kFiles && !options.keeps_crlf;
    syntax.is_array = syntax.format == InputFormat::kJsonLines && is_one_array(head.text);
    if (syntax.is_array) return head.text.find('[') + 1;
    if (!syntax.is_table() || head.is_whole_file) return 0;
  }

  std::optional<TableHeader> header = header_of(head, options, syntax.format);
  if (!header && !head.is_whole_file && head.text.find_first_of("\r\n") == std::string_view::npos) {
    throw InputError("its first line is too long for a header, which may have " +
                     config::format_size(FileHead::kBytes));
  }
  if (!header) {
    std::string first_line(first_line_of(config::trimmed(head.text)));
    std::ranges::replace(first_line, '\t', ' ');
    const std::string missing = "no header names the column " + in_quotes(options.columns.front());
    if (const std::string hint = hint_for_table(head, options); !hint.empty()) {
      throw InputError(missing + hint);
    }
    throw InputError(missing + "; the first line is " + in_quotes(first_line) +
                     ". Name the column with --" +
                     (options.optional_columns.empty() ? "field" : "conversation-field") +
                     ", or take that line out if it is a title");
  }
  syntax = header->syntax;
  syntax.folds_crlf = head.text.substr(0, header->end).ends_with("\r\n") && !options.keeps_crlf;
  source.header = std::move(header->names);
  source.header_width = header->width;
  for (const std::string& name : options.columns) {
    source.columns.push_back(lacks_optional_column(source.header, name, options)
                                 ? kNoColumn
                                 : column_index(source.header, name));
  }
  const std::string_view title = head.text.substr(0, header->begin);
  if (!config::trimmed(title).empty()) {
    source.note = "the header is on line " + std::to_string(syntax.count_lines(title) + 1) +
                  "; what is above it is taken for a title";
  }
  source.lines_before = syntax.count_lines(head.text.substr(0, header->end));
  return header->end;
}

std::size_t column_index(const std::vector<std::string>& header, const std::string& name) {
  const bool is_exact = std::ranges::find(header, name) != header.end();
  const auto matches = [&](const std::string& given) {
    return is_exact ? given == name : is_same_name(given, name);
  };
  const auto count = std::ranges::count_if(header, matches);
  if (count == 1) return std::ranges::find_if(header, matches) - header.begin();
  throw InputError((count == 0 ? "it has no column " : "it has more than one column ") +
                   in_quotes(name) + "; it has " + list_names(header) +
                   (name == "text" ? conversation_hint(header) : ""));
}

bool lacks_optional_column(const std::vector<std::string>& header, const std::string& name,
                           const ReadOptions& options) {
  const auto matches = [&](const std::string& given) { return is_same_name(given, name); };
  return std::ranges::count(options.optional_columns, name) > 0 &&
         std::ranges::none_of(header, matches);
}

std::string list_names(const std::vector<std::string>& names) {
  constexpr std::size_t kMostNames = 12;
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), kMostNames); ++i) {
    list.append(i == 0 ? "" : ", ").append(in_quotes(names[i]));
  }
  return names.size() > kMostNames ? list + ", …" : list;
}

}  // namespace tokserve::bulk
