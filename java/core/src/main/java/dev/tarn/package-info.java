/**
 * Off-heap memory, starting from {@link dev.tarn.NativeHeap}. One rule covers every type here: each
 * handle that you are given, you close once.
 */
package dev.tarn;
