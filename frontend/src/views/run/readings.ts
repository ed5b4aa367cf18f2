/** The ways to color a map, and the layer that each gives. */

import { slice, unpack, type Values } from "../../api/arrays";
import type { Schema } from "../../api/client";
import type { Frame } from "../../api/frames";
import { RAMPS, stopsOf } from "../../map/colors";
import { categoryLayer, type Layer, rampLayer } from "../../map/layers";
import { clusterTitle } from "./Profile";

export const READINGS = {
  clusters: {
    title: "Clusters",
    about: "Each cell is a node that holds similar rows. A cluster is a group of similar nodes.",
  },
  umatrix: {
    title: "U-matrix",
    about:
      "How far each node is from its neighbors. Dark valleys are groups; bright ridges part them.",
  },
  hits: {
    title: "Hits",
    about: "How many rows land on each node, which is the one most like them.",
  },
  feature: {
    title: "Feature",
    about: "Each node's typical value of one feature, in the file's units.",
  },
  label: {
    title: "Label",
    about:
      "Each node's most common label, paler where its rows disagree. Labels do not shape the map.",
  },
  purity: {
    title: "Purity",
    about: "The percentage of each node's rows that have its most common label.",
  },
  error: {
    title: "Error",
    about: "How far each node's rows lie from it. Bright nodes describe their rows poorly.",
  },
};
export type Reading = keyof typeof READINGS;

/** The readings that every frame carries. */
export const LIVE: Reading[] = ["umatrix", "hits", "feature"];

export const readingTabs = (readings: Reading[]): [Reading, string][] =>
  readings.map((reading) => [reading, READINGS[reading].title]);

export const uMatrixLayer = (map: Pick<Frame, "u_matrix">): Layer =>
  rampLayer("Distance to neighbors", unpack(map.u_matrix), RAMPS.distance);

export function hitsLayer(hits: Schema["Array"], title = "Rows"): Layer {
  const counts = Float32Array.from(unpack(hits), (count) => count || Number.NaN);
  return rampLayer(title, counts, RAMPS.count, [...new Set(stopsOf(counts).map(Math.round))]);
}

export const featureLayer = (feature: string, values: Values): Layer =>
  rampLayer(feature, values, RAMPS.value);

export const errorLayer = (overview: Schema["Overview"]): Layer =>
  rampLayer("Mean error", unpack(overview.mean_error), RAMPS.distance);

export const clusterLayer = ({ nodes, clusters }: Schema["Clustering"]): Layer =>
  categoryLayer("Cluster", unpack(nodes), clusters.map(clusterTitle));

export const labelLayer = (plane: Schema["LabelPlane"]): Layer =>
  categoryLayer(plane.column, unpack(plane.majority), plane.values, unpack(plane.purity));

export const purityLayer = ({ column, purity }: Schema["LabelPlane"]): Layer =>
  rampLayer(
    `Purity of ${column}, %`,
    unpack(purity).map((share) => 100 * share),
    RAMPS.count,
  );

export function frameLayer(frame: Frame, reading: Reading, feature: string): Layer {
  if (reading === "hits") return hitsLayer(frame.hits, frame.final ? "Rows" : "Sampled rows");
  const index = frame.features.indexOf(feature);
  if (reading !== "feature" || index < 0) return uMatrixLayer(frame);
  return featureLayer(feature, slice(unpack(frame.weights), index, frame.features.length));
}
