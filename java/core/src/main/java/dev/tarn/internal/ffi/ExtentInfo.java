package dev.tarn.internal.ffi;

/** A chunk, or a run of units in no chunk; tarn.h explains the fields of {@code tarn_extent}. */
public record ExtentInfo(
    long region,
    long address,
    long size,
    long committedBytes,
    long blockSize,
    int blocks,
    int liveBlocks,
    boolean nodeHeaders) {}
