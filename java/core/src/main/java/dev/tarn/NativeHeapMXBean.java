package dev.tarn;

/**
 * A heap as JMX shows it, under the name {@code dev.tarn:type=Heap,name=NAME}. Tarn registers one
 * for each open heap. Later releases may add methods.
 */
public interface NativeHeapMXBean {
  /** {@return the name that errors, logs and meters use} */
  String getName();

  /** {@return the bytes of the live blocks} */
  long getLiveBytes();

  /** {@return the blocks handed out and not yet freed} */
  long getLiveBlocks();

  /** {@return the committed bytes that are neither live nor metadata} */
  long getCachedBytes();

  /** {@return the committed bytes that describe the rest} */
  long getMetadataBytes();

  /** {@return the pages made available and not since given back} */
  long getCommittedBytes();

  /** {@return what the committed bytes never pass} */
  long getLimitBytes();

  /** {@return all that has been given back to the OS so far} */
  long getReturnedBytes();

  /** {@return the blocks handed out so far} */
  long getAllocations();

  /** {@return the requests refused at the limit} */
  long getFailures();

  /** {@return the watched handles that were garbage-collected without being closed} */
  long getLeaks();

  /** {@return how often a connection was paused to relieve the heap} */
  long getPauses();

  /** {@return the connections that were closed to relieve the heap} */
  long getClosings();

  /** {@return how near the heap is to its limit} */
  Pressure getPressure();

  /** {@return the largest holders of live memory, as text} */
  String profile();

  /** {@return the whole profile as folded stacks, for flame graph tools} */
  String foldedProfile();

  /** {@return the heap page, as HTML} */
  String map();

  /** {@return the bytes that this call gave back to the OS: every free page} */
  long trim();
}
