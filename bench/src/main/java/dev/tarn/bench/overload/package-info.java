/** Servers under more load than their limit allows, for both the benchmark and the tests. */
@NullMarked
package dev.tarn.bench.overload;

import org.jspecify.annotations.NullMarked;
