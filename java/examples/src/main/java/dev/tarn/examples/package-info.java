/** The manual's longer examples, which the tests check and the benchmarks time. */
@NullMarked
package dev.tarn.examples;

import org.jspecify.annotations.NullMarked;
