import { useEffect } from "preact/hooks";
import { health } from "./api/library";
import { failure, waits } from "./state/activity";
import { useAnswer, useRepeat } from "./state/answer";
import { link, route } from "./state/route";
import { switchTheme, theme } from "./state/theme";
import { IconButton } from "./ui/Icon";
import logo from "./ui/logo.svg";
import { Problem, Waiting } from "./ui/states";
import { PreparePage } from "./views/prepare/PreparePage";
import { RunPage } from "./views/run/RunPage";
import { ComparePage } from "./views/runs/ComparePage";
import { HistoryPage } from "./views/runs/HistoryPage";
import { StartPage } from "./views/start/StartPage";

function Page({ path: [page, id, other] }: { path: string[] }) {
  useEffect(() => {
    failure.value = null;
    scrollTo(0, 0);
  }, []);
  if (page === "dataset" && id) return <PreparePage id={id} />;
  if (page === "run" && id) return <RunPage id={id} />;
  if (page === "compare" && other) return <ComparePage ids={[id, other]} />;
  return page === "history" ? <HistoryPage /> : <StartPage />;
}

function WarmUp() {
  const answer = useAnswer(health, []);
  const warming = answer.value?.ready === false;
  useRepeat(warming && answer.reload, 1000);
  return warming ? (
    <Waiting>Warming up. The first start compiles the engine; later ones are quick.</Waiting>
  ) : null;
}

const Activity = () => (
  <>
    {waits.value > 0 && <div class="progress" />}
    {failure.value && (
      <div class="toast">
        <Problem>
          <span>{failure.value}</span>
          <IconButton
            icon="close"
            label="Dismiss"
            onClick={() => {
              failure.value = null;
            }}
          />
        </Problem>
      </div>
    )}
  </>
);

export function App() {
  const { path } = route.value;
  const dark = theme.value === "dark";
  const entry = (page: string, title: string) => (
    <a href={link(page)} aria-current={path[0] === page ? "page" : undefined}>
      {title}
    </a>
  );
  return (
    <>
      <header class="top">
        <a class="brand" href={link("")}>
          <img src={logo} alt="" width="22" height="22" />
          somscope
        </a>
        <nav>
          {entry("", "New map")}
          {entry("history", "History")}
        </nav>
        <WarmUp />
        <IconButton
          icon={dark ? "sun" : "moon"}
          label={`Use the ${dark ? "light" : "dark"} theme`}
          onClick={switchTheme}
        />
      </header>
      <main>
        <Page key={path.join("/")} path={path} />
        <Activity />
      </main>
    </>
  );
}
