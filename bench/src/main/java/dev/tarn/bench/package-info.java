/** Benchmarks of Tarn beside its peers. They use the public API only. */
@NullMarked
package dev.tarn.bench;

import org.jspecify.annotations.NullMarked;
