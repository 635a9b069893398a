#include "core/runtime/scheduler.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <catch2/catch.hpp>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/runtime/errors.hpp"
#include "tests/serving_support/eventually.hpp"

namespace tokserve::core {
namespace {

using namespace std::chrono_literals;
using test::eventually;

class TestJob final : public Job {
 public:
  explicit TestJob(std::function<bool(Slice&)> slice) : slice_(std::move(slice)) {}

  [[nodiscard]] bool is_back() const noexcept { return is_back_; }
  // Waits for its return, and throws what it returned with.
  void wait() const {
    if (!eventually([this] { return is_back_.load(); })) throw std::logic_error("a job is lost");
    if (error_) std::rethrow_exception(error_);
  }

 private:
  bool run(Slice& slice) override { return slice_(slice); }
  void on_return(std::exception_ptr error) noexcept override {
    error_ = std::move(error);
    is_back_ = true;
  }

  std::function<bool(Slice&)> slice_;
  std::exception_ptr error_;
  std::atomic<bool> is_back_ = false;
};

// One worker, which is held until open(), so that the order of what follows is certain.
class OneWorker {
 public:
  explicit OneWorker(std::size_t max_queue = 10, Clock::duration queue_timeout = 1h)
      : scheduler_({.max_queue = max_queue,
                    .max_pool_waiters = 3,
                    .queue_timeout = queue_timeout,
                    .on_idle = {}}) {}

  void hold() {
    submit(gate_);
    is_held_.get_future().wait();
  }
  void open() { is_open_.set_value(); }
  void submit(Job& job) { REQUIRE(scheduler_.try_submit(job)); }
  Scheduler* operator->() { return &scheduler_; }

  // A job that notes its name at each of its slices.
  TestJob job(char name, int slices, InstancePool* pool = nullptr) {
    return TestJob([=, this](Slice& slice) mutable {
      if (pool != nullptr && !slice.lease(*pool)) return false;
      trace += name;
      return --slices == 0;
    });
  }

  std::string trace;

 private:
  std::promise<void> is_held_;
  std::promise<void> is_open_;
  TestJob gate_{[this](Slice& /*slice*/) {
    is_held_.set_value();
    is_open_.get_future().wait();
    return true;
  }};
  Scheduler scheduler_;
};

TEST_CASE("new jobs start in order, taking turns with the slices of long ones", "[scheduler]") {
  OneWorker worker;
  worker.hold();
  TestJob long_a = worker.job('A', 4);
  TestJob long_b = worker.job('B', 3);
  TestJob short_c = worker.job('c', 1);
  TestJob short_d = worker.job('d', 1);
  for (TestJob* job : {&long_a, &long_b, &short_c, &short_d}) worker.submit(*job);
  worker.open();
  for (TestJob* job : {&long_a, &long_b, &short_c, &short_d}) job->wait();
  CHECK(worker.trace == "AABAcBdAB");
}

TEST_CASE("workers are as much nicer than their process as they are told", "[scheduler]") {
  const int own = getpriority(PRIO_PROCESS, 0);
  Scheduler scheduler({.niceness = 3, .queue_timeout = 1h, .on_idle = {}});
  std::atomic<int> theirs = own;
  TestJob job([&](Slice& /*slice*/) {
    theirs = getpriority(PRIO_PROCESS, 0);
    return true;
  });
  REQUIRE(scheduler.try_submit(job));
  job.wait();
  CHECK(theirs == std::min(own + 3, PRIO_MAX - 1));
  CHECK(getpriority(PRIO_PROCESS, 0) == own);
}

TEST_CASE("a full queue refuses new jobs, but not one that has begun", "[scheduler]") {
  OneWorker worker(2);
  std::atomic<int> slices = 0;
  TestJob begun([&](Slice& /*slice*/) { return ++slices > 0; });
  worker.submit(begun);
  begun.wait();

  worker.hold();
  TestJob first = worker.job('a', 1);
  TestJob second = worker.job('b', 1);
  TestJob refused = worker.job('c', 1);
  worker.submit(first);
  worker.submit(second);
  CHECK_FALSE(worker->try_submit(refused));
  worker->resume(begun);
  worker.open();
  worker->stop();
  CHECK(worker.trace == "ab");
  CHECK(slices == 2);
}

TEST_CASE("jobs wait for an instance in order, without holding a worker", "[scheduler]") {
  InstancePool busy(1);
  InstancePool quiet(1);
  OneWorker worker;
  Lease held = busy.try_acquire();
  TestJob a = worker.job('a', 2, &busy);
  TestJob b = worker.job('b', 1, &busy);
  TestJob c = worker.job('c', 1, &busy);
  TestJob one_too_many = worker.job('x', 1, &busy);
  TestJob other = worker.job('Q', 1, &quiet);
  for (TestJob* job : {&a, &b, &c, &one_too_many, &other}) worker.submit(*job);

  other.wait();
  CHECK_THROWS_AS(one_too_many.wait(), Overloaded);
  CHECK(worker->waiting() == 3);
  held.reset();
  for (TestJob* job : {&a, &b, &c}) job->wait();
  CHECK(worker.trace == "Qabca");
  CHECK(worker->waiting() == 0);
}

TEST_CASE("a job that throws returns its error and its lease", "[scheduler]") {
  InstancePool pool(1);
  OneWorker worker;
  TestJob job([&](Slice& slice) -> bool {
    const Lease lease = slice.lease(pool);
    throw std::range_error("failed");
  });
  worker.submit(job);
  CHECK_THROWS_AS(job.wait(), std::range_error);
  CHECK(pool.usage().leased == 0);
}

TEST_CASE("a cancelled waiter does not run, and passes its instance on", "[scheduler]") {
  InstancePool pool(1);
  OneWorker worker;
  Lease held = pool.try_acquire();
  TestJob gone = worker.job('a', 1, &pool);
  TestJob wanted = worker.job('b', 1, &pool);
  worker.submit(gone);
  worker.submit(wanted);
  REQUIRE(eventually([&] { return pool.usage().waiters == 2; }));
  gone.cancel();
  held.reset();
  CHECK_THROWS_AS(gone.wait(), Cancelled);
  wanted.wait();
  CHECK(worker.trace == "b");
}

TEST_CASE("a job that has waited past the timeout never starts", "[scheduler]") {
  OneWorker worker(10, -1s);
  TestJob late = worker.job('a', 1);
  worker.submit(late);
  CHECK_THROWS_WITH(late.wait(), Catch::Contains("waited too long"));
  CHECK(worker.trace.empty());
}

class TestWork final : public SharedWork {
 public:
  explicit TestWork(std::function<bool()> piece) : piece_(std::move(piece)) {}

 private:
  bool help(Slice& /*slice*/) noexcept override { return piece_(); }

  std::function<bool()> piece_;
};

TEST_CASE("no worker helps while a job waits, and offers end with their job", "[scheduler]") {
  OneWorker worker;
  TestWork work([&] {
    worker.trace += 'h';
    return false;
  });
  TestJob sharing([&, slices = 3](Slice& slice) mutable {
    slice.ask_for_help(work);
    worker.trace += 's';
    return --slices == 0;
  });
  TestJob small = worker.job('a', 1);
  worker.hold();
  worker.submit(sharing);
  worker.submit(small);
  worker.open();
  sharing.wait();
  small.wait();
  worker->stop();
  CHECK(worker.trace == "ssas");
}

TEST_CASE("a job neither goes on nor returns before its helper, and blocks no worker",
          "[scheduler]") {
  enum class Ending : std::uint8_t { kAwaits, kFinishes, kThrows };
  const Ending ending = GENERATE(Ending::kAwaits, Ending::kFinishes, Ending::kThrows);
  Scheduler scheduler({.workers = 2, .max_queue = 9, .queue_timeout = 1h, .on_idle = {}});
  std::promise<void> is_helping;
  std::promise<void> may_end;
  TestWork work([&] {
    is_helping.set_value();
    may_end.get_future().wait();
    return false;
  });
  std::atomic<int> slices = 0;
  TestJob job([&](Slice& slice) {
    if (slices > 0) return ++slices > 0;
    slice.ask_for_help(work);
    is_helping.get_future().wait();
    ++slices;
    if (ending == Ending::kThrows) throw Cancelled();
    if (ending == Ending::kAwaits) slice.await_helpers();
    return ending == Ending::kFinishes;
  });
  REQUIRE(scheduler.try_submit(job));

  // One worker is held, so these run on the other, after the job's slice.
  REQUIRE(eventually([&] { return slices == 1; }));
  for (int i = 0; i < 2; ++i) {
    TestJob other([](Slice& /*slice*/) { return true; });
    CHECK(scheduler.try_submit(other));
    other.wait();
  }
  CHECK(slices == 1);
  CHECK_FALSE(job.is_back());

  may_end.set_value();
  if (ending == Ending::kThrows) {
    CHECK_THROWS_AS(job.wait(), Cancelled);
  } else {
    job.wait();
  }
  CHECK(slices == (ending == Ending::kAwaits ? 2 : 1));
}

}  // namespace
}  // namespace tokserve::core
