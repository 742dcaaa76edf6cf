package dev.tarn.bench.overload;

/**
 * One HTTP request, and how its client behaves.
 *
 * @param upload the length of the request's body
 * @param download the length that the response's body must have, or -1 for any
 */
record Call(String path, int upload, int download, Manner manner) {
  enum Manner {
    PROMPT,
    /** Reads nothing of the response. */
    DEAF,
    /** Sends half of the body. */
    HALFWAY,
    /** Reads the response only after a second and a half. */
    LATE,
    /** Reads about 12 MiB a second. */
    STEADY
  }

  static Call get(String path) {
    return new Call(path, 0, -1, Manner.PROMPT);
  }

  static Call download(int bytes, Manner manner) {
    return new Call("/bytes/" + bytes, 0, bytes, manner);
  }

  static Call relayed(int bytes, Manner manner) {
    return new Call("/relay/" + bytes, 0, bytes, manner);
  }

  static Call upload(int bytes, Manner manner) {
    return new Call("/upload", bytes, -1, manner);
  }
}
