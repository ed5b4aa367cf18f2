/** One HTML file with no script and no link to anything else. It is built as DOM, so text stays text. */

import { render } from "preact";
import * as api from "../api/answers";
import type { Schema } from "../api/client";
import { bounds } from "../map/grid";
import { Legend, RampEnds } from "../map/Legend";
import { paintScene, picture, type Scene } from "../map/scene";
import { clamp } from "../map/viewport";
import { count, dateTime, number, percent, plural } from "../ui/format";
import { Notices } from "../ui/states";
import type { Explorer } from "../views/run/explorer";
import { ABOUT_OUTLIERS, Oddity, rowTitle, Score } from "../views/run/OutliersPanel";
import { ABOUT_PLANES } from "../views/run/Planes";
import { ClusterFacts, ClusterNumber } from "../views/run/Profile";
import * as readings from "../views/run/readings";
import { describeRun, describeTraining } from "../views/run/run";
import styles from "./report.css?inline";
import { python } from "./reproduce";
import { embeddedFont, save, stem } from "./save";

const MOST_PLANES = 48;
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:";

function Picture({ scene, width }: { scene: Scene; width: number }) {
  const box = bounds(scene.grid);
  const height = Math.round(width * clamp(box.height / box.width, 0.1, 0.8));
  const image = picture(scene.grid, width, height, (context, view) =>
    paintScene(context, scene, view),
  );
  return <img src={image} alt={`Map: ${scene.layer.title}`} />;
}

const Figure = ({
  scene,
  width,
  reading,
}: {
  scene: Scene;
  width: number;
  reading: readings.Reading;
}) => (
  <figure class="stack tight">
    <Picture scene={scene} width={width} />
    <Legend layer={scene.layer} />
    <figcaption class="hint">{readings.READINGS[reading].about}</figcaption>
  </figure>
);

const Clusters = ({ explorer, cut }: { explorer: Explorer; cut: Schema["Clustering"] }) => (
  <section class="stack">
    <h2>{plural(cut.k, "cluster")}</h2>
    <p>{cut.note} Each lists its mean of a feature against that of all other rows.</p>
    <Figure
      reading="clusters"
      width={912}
      scene={{ grid: explorer.grid, layer: readings.clusterLayer(cut), ...explorer.clusterMarks }}
    />
    <ul class="entries">
      {cut.clusters.map((cluster) => (
        <li class="entry">
          <h3 class="row">
            <ClusterNumber id={cluster.id} />
            <bdi>{cluster.name}</bdi>
          </h3>
          <ClusterFacts cluster={cluster} label={explorer.summary.label} most={5} />
        </li>
      ))}
    </ul>
  </section>
);

const Outliers = ({ explorer, odd }: { explorer: Explorer; odd: Schema["Outliers"] }) => (
  <section class="stack">
    <h2>{plural(odd.flagged, "outlier")}</h2>
    <p>{ABOUT_OUTLIERS} These are the oddest.</p>
    <ol class="entries">
      {odd.rows.map((row) => (
        <li class="entry">
          <h3 class="row">
            <bdi>{rowTitle(row, explorer)}</bdi>
            <Score row={row} />
          </h3>
          <Oddity explorer={explorer} row={row} columns={odd.columns} />
        </li>
      ))}
    </ol>
  </section>
);

export async function saveReport(explorer: Explorer): Promise<void> {
  const { run, source, summary, grid, hasRows, k } = explorer;
  const [overview, cut] = [explorer.overview.value, explorer.clustering.value];
  const features = summary.feature_order.slice(0, MOST_PLANES).map((at) => summary.features[at]);
  const [font, planes, odd] = await Promise.all([
    embeddedFont(),
    api.planes(run.id, features),
    hasRows && api.outliers(source, { limit: 10 }),
  ]);
  const file = explorer.files.value?.find(({ id }) => id === source.data);
  const facts = [
    overview && plural(overview.samples, "row"),
    plural(summary.features.length, "feature"),
    describeRun(run),
    describeTraining(run),
    dateTime(run.created),
  ];

  const page = document.implementation.createHTMLDocument();
  page.documentElement.lang = "en";
  page.head.replaceChildren();
  render(
    <>
      <meta charset="utf-8" />
      <meta http-equiv="Content-Security-Policy" content={POLICY} />
      <meta name="viewport" content="width=device-width" />
      <title>{run.name}</title>
      <style>{font + styles}</style>
    </>,
    page.head,
  );
  render(
    <main class="stack">
      <header class="stack tight">
        <h1>
          <bdi>{run.name}</bdi>
        </h1>
        <p class="quiet">{facts.filter(Boolean).join(" · ")}</p>
        {file && (
          <p>
            The rows described are those of <bdi>{file.name}</bdi>, placed on the finished map.
          </p>
        )}
        <Notices notices={[...new Set([...summary.notices, ...(overview?.notices ?? [])])]} />
      </header>
      {cut && <Clusters explorer={explorer} cut={cut} />}
      <section class="stack">
        <h2>The shape of the data</h2>
        <p>
          The mean distance from a training row to its node (the quantization error) is{" "}
          {number(summary.quantization_error)}. For {percent(summary.topographic_error)} of rows,
          the two best nodes are not neighbors (the topographic error).
        </p>
        <div class="two">
          <Figure
            reading="umatrix"
            width={448}
            scene={{ grid, layer: readings.uMatrixLayer(summary) }}
          />
          <Figure
            reading="hits"
            width={448}
            scene={{ grid, layer: readings.hitsLayer((overview ?? summary).hits) }}
          />
        </div>
      </section>
      <section class="stack">
        <h2>Component planes</h2>
        <p>
          {ABOUT_PLANES}
          {features.length < summary.features.length &&
            ` These are the first ${count(features.length)}.`}
        </p>
        <div class="planes">
          {planes.map((values, at) => {
            const layer = readings.featureLayer(features[at], values);
            return (
              <figure class="plane">
                <b class="clip" dir="auto" title={layer.title}>
                  {layer.title}
                </b>
                <Picture scene={{ grid, layer }} width={136} />
                <RampEnds layer={layer} />
              </figure>
            );
          })}
        </div>
      </section>
      {odd && <Outliers explorer={explorer} odd={odd} />}
      {run.dataset_id && (
        <section class="stack">
          <h2>Train it again</h2>
          <pre>{python(run, k)}</pre>
        </section>
      )}
    </main>,
    page.body,
  );
  const html = `<!doctype html>${page.documentElement.outerHTML}`;
  save(`${stem(run.name)}-report.html`, new Blob([html], { type: "text/html" }));
}
