/** The heap map as a page. */
package dev.tarn.internal.report;
