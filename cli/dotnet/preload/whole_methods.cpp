// Preloaded into a recorded command. The JIT prints a method in thousands of pieces and takes no lock, so two threads
// write into each other, and even get each other's labels from a shared buffer. This gives it a stream on which threads
// take turns, from a method's header to its footer, and which writes a method at once.
// It uses only the C library, since it is loaded into every process that the command starts.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr char header[] = "; Assembly listing for method";
constexpr char footer[] = "; Total bytes of code";

// What one thread has printed of its current method.
struct Draft {
  pthread_t thread;
  char* text;
  size_t size;
  size_t capacity;
  bool has_footer;
  Draft* next;
};

// The C library locks the stream around each call below.
struct Stream {
  FILE* face;
  int file;
  Draft* drafts;
  Draft* turn;
};

Draft* draft_of_this_thread(Stream& stream) {
  for (Draft* draft = stream.drafts; draft != nullptr; draft = draft->next) {
    if (pthread_equal(draft->thread, pthread_self()) != 0) return draft;
  }
  auto* const draft = static_cast<Draft*>(calloc(1, sizeof(Draft)));
  if (draft == nullptr) return nullptr;
  *draft = {.thread = pthread_self(), .next = stream.drafts};
  return stream.drafts = draft;
}

// A compilation that fails never prints its footer, so the wait has an end. The drafts then still keep lines apart.
void take_turn(Stream& stream, Draft& draft) {
  constexpr useconds_t pause = 100;
  constexpr int most_pauses = 10'000;  // for one other method: a second or two
  const Draft* awaited = nullptr;
  for (int pauses = 0; stream.turn != nullptr && stream.turn != &draft && pauses < most_pauses; ++pauses) {
    if (stream.turn != awaited) pauses = 0;
    awaited = stream.turn;
    funlockfile(stream.face);
    usleep(pause);
    flockfile(stream.face);
  }
  stream.turn = &draft;
}

bool send(int file, Draft& draft) {
  for (size_t sent = 0; sent < draft.size;) {
    const ssize_t count = write(file, draft.text + sent, draft.size - sent);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) sent += static_cast<size_t>(count);
  }
  draft.size = 0;
  draft.has_footer = false;
  return true;
}

ssize_t collect(void* cookie, const char* piece, size_t size) {
  Stream& stream = *static_cast<Stream*>(cookie);
  Draft* const draft = draft_of_this_thread(stream);
  if (draft == nullptr || size == 0) return 0;
  if (draft->size + size > draft->capacity) {
    auto* const larger = static_cast<char*>(realloc(draft->text, 2 * (draft->size + size)));
    if (larger == nullptr) return 0;
    draft->text = larger;
    draft->capacity = 2 * (draft->size + size);
  }
  memcpy(draft->text + draft->size, piece, size);
  draft->size += size;
  draft->has_footer = draft->has_footer || memmem(piece, size, footer, sizeof footer - 1) != nullptr;
  if (draft->has_footer && piece[size - 1] == '\n') {
    if (stream.turn == draft) stream.turn = nullptr;
    if (!send(stream.file, *draft)) return 0;
  } else if (memmem(piece, size, header, sizeof header - 1) != nullptr) {
    take_turn(stream, *draft);
  }
  return static_cast<ssize_t>(size);
}

// A method that is half printed when the process ends never ran, and is left out.
FILE* open_listing(const char* path) {
  auto* const stream = static_cast<Stream*>(calloc(1, sizeof(Stream)));
  if (stream == nullptr) return nullptr;
  stream->file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  stream->face = stream->file < 0 ? nullptr : fopencookie(stream, "w", {.write = collect});
  if (stream->face == nullptr) {
    free(stream);
    return nullptr;
  }
  setvbuf(stream->face, nullptr, _IONBF, 0);
  return stream->face;
}

FILE* open_file(const char* function, const char* path, const char* mode) {
  const char* const listing = getenv("DOTNET_JitStdOutFile");
  if (listing != nullptr && path != nullptr && mode[0] == 'a' && strcmp(path, listing) == 0) return open_listing(path);
  return reinterpret_cast<FILE* (*)(const char*, const char*)>(dlsym(RTLD_NEXT, function))(path, mode);
}

}  // namespace

extern "C" FILE* fopen(const char* path, const char* mode) { return open_file("fopen", path, mode); }
extern "C" FILE* fopen64(const char* path, const char* mode) { return open_file("fopen64", path, mode); }
