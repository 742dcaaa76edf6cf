/** One sample of a heap's live blocks, with where they came from, for profiles and leak reports. */
package dev.tarn.internal.sampling;
