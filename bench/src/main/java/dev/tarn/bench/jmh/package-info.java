/** The JMH benchmarks, and the rows that run them. */
@NullMarked
package dev.tarn.bench.jmh;

import org.jspecify.annotations.NullMarked;
