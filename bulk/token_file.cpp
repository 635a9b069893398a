#include "bulk/token_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/number_text.hpp"
#include "base/sizes.hpp"
#include "bulk/megatron.hpp"
#include "bulk/npy.hpp"

namespace tokserve::bulk {
namespace {

[[noreturn]] void refuse_damaged(const std::string& path, const std::string& cause) {
  throw BulkError(path + " is damaged: " + cause);
}

void check_size(const StoredFile& file, __uint128_t expected) {
  if (file.size() == expected) return;
  refuse_damaged(file.path(),
                 file.size() < expected ? "it is cut short" : "it is longer than its header says");
}

NpyHeader read_header_of(const StoredFile& file) try {
  NpyHeader header = parse_npy_header(file.read_up_to(0, 64 * kKiB));
  __uint128_t bytes = header.integer_bytes;
  for (const std::uint64_t size : header.shape) {
    bytes = std::min<__uint128_t>(bytes * size, UINT64_MAX);
  }
  check_size(file, header.size + bytes);
  return header;
} catch (const InputError& error) {
  throw BulkError(file.path() + ": " + error.what());
}

IntegerType type_of(megatron::IdType type, const std::string& path) {
  switch (type) {
    case megatron::IdType::kUint8: return {1, false};
    case megatron::IdType::kInt16: return {2, true};
    case megatron::IdType::kUint16: return {2, false};
    case megatron::IdType::kInt32: return {4, true};
    case megatron::IdType::kInt64: return {8, true};
  }
  throw BulkError(path + " has a type of number that is not one of ids");
}

megatron::Header read_megatron_header(const StoredFile& index) {
  if (index.read_up_to(0, megatron::kMagic.size()) != megatron::kMagic) {
    throw BulkError(index.path() + " is not the index of a Megatron data set");
  }
  megatron::Header header;
  index.read(megatron::kMagic.size(), std::span(&header, 1));
  if (header.version != megatron::kVersion) refuse_damaged(index.path(), "its version is not 1");
  const __uint128_t size = megatron::kHeaderBytes + __uint128_t{header.sequences} * 12 +
                           __uint128_t{header.document_bounds} * 8;
  // One of images and text has a byte more for each sequence.
  if (index.size() != size + header.sequences) check_size(index, size);
  return header;
}

// Its first line ends in the size of an id. Without it, that size could only be guessed.
std::size_t datatrove_id_bytes(const std::string& path, std::size_t guess) {
  if (!std::filesystem::exists(path)) return guess;
  const std::string text = StoredFile(path).read_up_to(0, 64 * kKiB);
  const std::size_t bar = text.rfind('|');
  if (bar == std::string::npos) return guess;  // Early releases did not tell.
  const std::string size = text.substr(bar + 1, text.find_first_of("\r\n", bar) - bar - 1);
  if (size != "2" && size != "4") refuse_damaged(path, "an id must have 2 or 4 bytes");
  return size == "2" ? 2 : 4;
}

}  // namespace

StoredFile::StoredFile(std::string path)
    : path_(std::move(path)), handle_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!handle_ || fstat(handle_.get(), &status) != 0) fail_to("read", path_);
  if (!S_ISREG(status.st_mode)) throw BulkError(path_ + " must be a file");
  size_ = status.st_size;
}

std::string StoredFile::read_up_to(std::uint64_t offset, std::size_t bytes) const {
  std::string text(bytes, '\0');
  text.resize(handle_.read_at(offset, text, path_));
  return text;
}

void StoredFile::read_bytes(std::uint64_t offset, std::span<char> out) const {
  if (handle_.read_at(offset, out, path_) < out.size()) refuse_damaged(path_, "it is cut short");
}

NpyList::NpyList(const std::string& path) : file_(path) {
  const NpyHeader header = read_header_of(file_);
  if (header.integer_bytes != sizeof(std::uint64_t) || header.shape.size() != 1) {
    refuse_damaged(path, "it is not one list of 64-bit integers");
  }
  first_byte_ = header.size;
  size_ = header.shape[0];
}

TokenFile open_npy(const std::string& path) {
  TokenFile file;
  file.ids = std::make_shared<StoredFile>(path);
  const NpyHeader header = read_header_of(*file.ids);
  file.first_byte = header.size;
  file.type = {header.integer_bytes, header.is_signed};
  file.tokens = (file.ids->size() - header.size) / header.integer_bytes;
  if (header.shape.size() == 2) {
    file.rows = header.shape[0];
    file.read_starts = [length = header.shape[1]](std::uint64_t row,
                                                  std::span<std::uint64_t> starts) {
      for (std::uint64_t& start : starts) start = row++ * length;
    };
    return file;
  }
  if (header.shape.size() != 1) {
    throw InputError("it has " + counted(header.shape.size(), "dimension") +
                     ", and ids have 1 or 2");
  }
  const std::string bounds_path = npy_stem(path) + ".bounds.npy";
  if (!std::filesystem::exists(bounds_path)) {
    throw InputError("it has one dimension, so it needs " + bounds_path + " to tell its rows");
  }
  const auto bounds = std::make_shared<NpyList>(bounds_path);
  if (bounds->size() == 0) refuse_damaged(bounds_path, "it is empty");
  file.rows = bounds->size() - 1;
  file.read_starts = [bounds](std::uint64_t row, std::span<std::uint64_t> starts) {
    bounds->read(row, starts);
  };
  return file;
}

TokenFile open_megatron(const std::string& path) {
  TokenFile file;
  file.ids = std::make_shared<StoredFile>(path);
  const auto index = std::make_shared<StoredFile>(megatron::index_of(path));
  const megatron::Header header = read_megatron_header(*index);
  file.type = type_of(header.id_type, index->path());
  if (file.ids->size() % file.type.bytes != 0) refuse_damaged(path, "it ends within an id");
  file.tokens = file.ids->size() / file.type.bytes;
  file.rows = header.sequences;
  // A start is the end of the sequence before, which that one's own first byte must bear out.
  file.read_starts = [index, rows = file.rows, bytes = file.type.bytes](
                         std::uint64_t row, std::span<std::uint64_t> starts) {
    if (row == 0) starts[0] = 0;
    const std::span<std::uint64_t> ends = starts.subspan(row == 0 ? 1 : 0);
    const std::uint64_t first = row == 0 ? 0 : row - 1;
    std::vector<std::uint32_t> lengths(ends.size());
    index->read(megatron::kHeaderBytes + 4 * first, std::span(lengths));
    index->read(megatron::kHeaderBytes + 4 * rows + 8 * first, ends);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      if ((i > 0 || row == 0) && ends[i] != (i > 0 ? ends[i - 1] : 0) * bytes) {
        refuse_damaged(index->path(), "its sequences do not follow each other");
      }
      ends[i] = ends[i] / bytes + lengths[i];
    }
  };
  return file;
}

TokenFile open_datatrove(const std::string& path) {
  constexpr std::size_t kEndBytes = sizeof(std::uint64_t);
  TokenFile file;
  file.ids = std::make_shared<StoredFile>(path);
  const auto index = std::make_shared<StoredFile>(path + ".index");
  if (index->size() % kEndBytes != 0) refuse_damaged(index->path(), "it ends within a number");
  file.rows = index->size() / kEndBytes;
  file.read_starts = [index](std::uint64_t row, std::span<std::uint64_t> starts) {
    if (row == 0) starts[0] = 0;
    index->read(row == 0 ? 0 : (row - 1) * kEndBytes, starts.subspan(row == 0 ? 1 : 0));
  };
  std::uint64_t end = 0;
  file.read_starts(file.rows, {&end, 1});
  const std::size_t guess = file.ids->size() / 4 == end ? 4 : 2;
  file.type = {datatrove_id_bytes(path + ".metadata", guess), false};
  if (file.ids->size() % file.type.bytes != 0) refuse_damaged(path, "it ends within an id");
  file.tokens = file.ids->size() / file.type.bytes;
  return file;
}

}  // namespace tokserve::bulk
