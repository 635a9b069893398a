#pragma once

#include "bulk/record_converter.hpp"
#include "bulk/record_fields.hpp"

namespace tokserve::bulk {

// Prints only the kept columns of each record, as a line of JSON, for a JsonTypeFinder.
class KeptSurvey final : public RecordConverter {
 public:
  KeptSurvey(WantedColumns columns, tokenizers::Kernel kernel) : fields_(columns, kernel) {}

  void convert(const Record& record, core::TaskContext& /*context*/, BlockOutput& out) override {
    if (!fields_.read(record)) return;
    out.text.push_back('{');
    fields_.append_kept(out.text);
    out.text.back() = '}';
    out.text.push_back('\n');
    out.rows.rows_of_records.push_back(0);
  }

 private:
  RecordFields fields_;
};

}  // namespace tokserve::bulk
