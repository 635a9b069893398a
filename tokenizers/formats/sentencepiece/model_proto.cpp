#include "tokenizers/formats/sentencepiece/model_proto.hpp"

#include <cmath>
#include <cstddef>
#include <protozero/pbf_reader.hpp>
#include <utility>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "base/utf8.hpp"
#include "tokenizers/models/byte_tokens.hpp"

namespace tokserve::tokenizers {
namespace {

using Message = protozero::pbf_reader;

constexpr std::uint32_t varint_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::varint);
}
constexpr std::uint32_t float_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::fixed32);
}
constexpr std::uint32_t bytes_field(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}

// The fields that we read, of each message of sentencepiece_model.proto.
enum ModelField : std::uint32_t {
  kPieces = bytes_field(1),
  kTrainerSpec = bytes_field(2),
  kNormalizerSpec = bytes_field(3),
  kDenormalizerSpec = bytes_field(5),
};
enum PieceField : std::uint32_t {
  kPieceText = bytes_field(1),
  kPieceScore = float_field(2),
  kPieceType = varint_field(3),
};
enum TrainerField : std::uint32_t {
  kModelType = varint_field(3),
  kWhitespaceAsSuffix = varint_field(24),
  kByteFallback = varint_field(35),
  kUnkId = varint_field(40),
  kBosId = varint_field(41),
  kEosId = varint_field(42),
  kUnkSurface = bytes_field(44),
  kUnkPiece = bytes_field(45),
  kBosPiece = bytes_field(46),
  kEosPiece = bytes_field(47),
  kPadPiece = bytes_field(48),
};
enum NormalizerField : std::uint32_t {
  kCharsmap = bytes_field(2),
  kAddDummyPrefix = varint_field(3),
  kRemoveExtraWhitespaces = varint_field(4),
  kEscapeWhitespaces = varint_field(5),
};

// get_bool() looks at a byte before it checks that there is one.
bool read_switch(Message& message) { return message.get_uint64() != 0; }

std::string read_proto_text(Message& message, std::string_view name) {
  std::string text = message.get_string();
  if (!utf8::is_valid(text)) throw LoadError("its " + std::string(name) + " is not UTF-8");
  return text;
}

void read_piece_name(Message& message, std::string_view name, std::string& piece) {
  if (std::string given = read_proto_text(message, name); !given.empty()) piece = std::move(given);
}

PieceDefinition::Algorithm algorithm_of(std::uint64_t model_type) {
  if (model_type == 1) return PieceDefinition::Algorithm::kUnigram;
  if (model_type == 2) return PieceDefinition::Algorithm::kBpe;
  const std::string name = model_type == 3   ? "word"
                           : model_type == 4 ? "char"
                                             : std::to_string(model_type);
  throw LoadError("its model_type " + in_quotes(name) +
                  " is not supported; only unigram and bpe are");
}

[[noreturn]] void refuse_piece(std::size_t id, std::string_view text, std::string_view fault) {
  throw LoadError("piece " + std::to_string(id) + ", " + in_quotes(text) + ", " +
                  std::string(fault));
}

void read_piece(Message message, std::size_t number, bool keeps_normal, PieceDefinition& pieces) {
  constexpr std::size_t kPieceBytesLimit = 8000;  // SentencePiece's.
  protozero::data_view view;
  float score = 0;
  auto type = static_cast<std::uint64_t>(PieceType::kNormal);
  while (message.next()) {
    switch (message.tag_and_type()) {
      case kPieceText: view = message.get_view(); break;
      case kPieceScore: score = message.get_float(); break;
      case kPieceType: type = message.get_uint64(); break;
      default: message.skip();
    }
  }
  const std::string_view text(view.data(), view.size());
  if (!keeps_normal && type == static_cast<std::uint64_t>(PieceType::kNormal)) return;
  if (text.empty()) refuse_piece(number, text, "is empty");
  if (text.size() >= kPieceBytesLimit) refuse_piece(number, text, "has 8,000 bytes or more");
  if (!utf8::is_valid(text)) refuse_piece(number, text, "is not UTF-8");
  if (type == 0 || type > static_cast<std::uint64_t>(PieceType::kByte))
    refuse_piece(number, text, "has the unknown type " + std::to_string(type));
  const std::size_t id = pieces.types.size();
  pieces.pieces.add(text, id);
  if (pieces.pieces.size() == id) refuse_piece(number, text, "is there twice");
  pieces.scores.push_back(score);
  pieces.types.push_back(static_cast<PieceType>(type));
}

void read_trainer_spec(Message message, ModelProto& model) {
  while (message.next()) {
    switch (message.tag_and_type()) {
      case kModelType: model.pieces.algorithm = algorithm_of(message.get_uint64()); break;
      case kWhitespaceAsSuffix:
        model.normalizer.treat_whitespace_as_suffix = read_switch(message);
        break;
      case kByteFallback: model.pieces.byte_fallback = read_switch(message); break;
      case kUnkId: model.unk_id = message.get_int32(); break;
      case kBosId: model.bos_id = message.get_int32(); break;
      case kEosId: model.eos_id = message.get_int32(); break;
      case kUnkSurface: model.unk_surface = read_proto_text(message, "unk_surface"); break;
      case kUnkPiece: read_piece_name(message, "unk_piece", model.unk_piece); break;
      case kBosPiece: read_piece_name(message, "bos_piece", model.bos_piece); break;
      case kEosPiece: read_piece_name(message, "eos_piece", model.eos_piece); break;
      case kPadPiece: read_piece_name(message, "pad_piece", model.pad_piece); break;
      default: message.skip();
    }
  }
}

void read_normalizer_spec(Message message, PieceRules& rules) {
  while (message.next()) {
    switch (message.tag_and_type()) {
      case kCharsmap: rules.charsmap = message.get_string(); break;
      case kAddDummyPrefix: rules.add_dummy_prefix = read_switch(message); break;
      case kRemoveExtraWhitespaces: rules.remove_extra_whitespaces = read_switch(message); break;
      case kEscapeWhitespaces: rules.escape_whitespaces = read_switch(message); break;
      default: message.skip();
    }
  }
}

// `count` is that of the pieces so far.
void read_model_fields(Message message, bool keeps_normal, std::size_t& count, ModelProto& model) {
  bool has_trainer_spec = false;
  bool has_normalizer_spec = false;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case kPieces:
        read_piece(message.get_message(), count, keeps_normal, model.pieces);
        ++count;
        break;
      case kTrainerSpec:
        read_trainer_spec(message.get_message(), model);
        has_trainer_spec = true;
        break;
      case kNormalizerSpec:
        read_normalizer_spec(message.get_message(), model.normalizer);
        has_normalizer_spec = true;
        break;
      case kDenormalizerSpec:
        read_normalizer_spec(message.get_message(), model.denormalizer);
        break;
      default: message.skip();
    }
  }
  // A file that is cut between two fields is still a message, and would give other ids.
  if (!has_trainer_spec || !has_normalizer_spec) {
    throw LoadError(std::string("it is cut short: the SentencePiece model has no ") +
                    (has_trainer_spec ? "normalizer_spec" : "trainer_spec"));
  }
}

ModelProto parse_model_proto(std::string_view bytes, bool keeps_normal) {
  ModelProto model;
  std::size_t count = 0;
  const auto place = [&count] {
    return "after " + std::to_string(count) + " pieces of a SentencePiece model";
  };
  try {
    read_model_fields(Message(bytes.data(), bytes.size()), keeps_normal, count, model);
  } catch (const protozero::end_of_buffer_exception&) {
    throw LoadError("it is cut short or damaged: " + place() + ", a field runs past its end");
  } catch (const protozero::exception& error) {
    throw LoadError("it is damaged " + place() + ": " + error.what());
  }
  return model;
}

// What SentencePiece asks of the pieces, once it knows the settings.
void settle_piece_types(PieceDefinition& pieces) {
  bool has_unknown = false;
  pieces.pieces.for_each([&](std::string_view text, TokenId id) {
    PieceType& type = pieces.types[id];
    const bool is_nul = text.size() == 1 && text[0] == '\0';
    if (is_nul && pieces.byte_fallback) type = PieceType::kUnused;
    if (text.find('\0') != std::string_view::npos && (!is_nul || type != PieceType::kUnused))
      refuse_piece(id, text, "has a NUL");
    if (type == PieceType::kUnknown && std::exchange(has_unknown, true))
      refuse_piece(id, text, "is a second unknown piece");
    if ((type == PieceType::kByte) != (pieces.byte_fallback && ByteTokens::byte_of(text)))
      refuse_piece(id, text, "has a type that does not go with the model's byte_fallback");
    if (pieces.algorithm != PieceDefinition::Algorithm::kBpe && !std::isfinite(pieces.scores[id]))
      refuse_piece(id, text, "has a score that is not a finite number");
  });
}

}  // namespace

bool starts_like_model_proto(std::string_view bytes) noexcept {
  // The field's tag is a line feed, so a text file could start with it. Then the sizes do not fit.
  if (bytes.size() < 4 || bytes[0] != kPieces || bytes[2] != kPieceText) return false;
  const std::size_t text_end = 4 + std::size_t{utf8::byte(bytes[3])};
  const std::size_t piece_end = 2 + std::size_t{utf8::byte(bytes[1])};
  if (piece_end < text_end) return false;
  if (piece_end == text_end) return true;
  const std::size_t rest = piece_end - text_end;  // A type has 2 bytes, and a score 5.
  return (rest == 2 || rest == 5 || rest == 7) &&
         (text_end >= bytes.size() || bytes[text_end] == kPieceScore ||
          bytes[text_end] == kPieceType);
}

ModelProto read_model_proto(std::string_view bytes) {
  ModelProto model = parse_model_proto(bytes, /*keeps_normal=*/true);
  settle_piece_types(model.pieces);
  return model;
}

ModelProto skim_model_proto(std::string_view bytes) {
  return parse_model_proto(bytes, /*keeps_normal=*/false);
}

}  // namespace tokserve::tokenizers
