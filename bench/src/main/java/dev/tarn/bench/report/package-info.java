/** Tables and charts. */
@NullMarked
package dev.tarn.bench.report;

import org.jspecify.annotations.NullMarked;
