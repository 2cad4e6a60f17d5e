import { render, screen } from "@testing-library/react";
import user from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { ResultTable } from "../../ui/src/components/ResultTable";
import { SideBySide } from "../../ui/src/records/DetailPane";
import { withEnding } from "../../ui/src/text";
import { FilterBar, NO_FILTER } from "../../ui/src/workbench/FilterBar";
import { OptionControls } from "../../ui/src/workbench/OptionControls";

vi.stubGlobal(
  "ResizeObserver",
  class {
    observe() {}
    unobserve() {}
    disconnect() {}
  },
);

test("a table sorts by the numbers behind its cells, with unknown ones last", async () => {
  const printed = {
    title: "Costs",
    headings: ["Name", "Cost"],
    numeric: [false, true],
    cells: [
      ["a", "$9"],
      ["b", "–"],
      ["c", "$1,000"],
    ],
    numbers: [
      [null, 9],
      [null, null],
      [null, 1000],
    ],
  };
  render(<ResultTable printed={printed} />);
  const order = () =>
    screen
      .getAllByRole("row")
      .slice(1)
      .map((row) => row.textContent[0])
      .join("");
  await user.click(screen.getByText("Cost"));
  expect(order()).toBe("cab");
  await user.click(screen.getByText("Cost"));
  expect(order()).toBe("acb");
});

test("a filter can be inverted, and offers only what the study has", async () => {
  const onChange = vi.fn();
  render(
    <FilterBar
      choices={{ ...NO_FILTER, configs: ["A", "B", "C"] }}
      filter={{ ...NO_FILTER, configs: ["B"] }}
      onChange={onChange}
    />,
  );
  expect(screen.queryByText("Severity")).toBeNull();
  await user.click(screen.getByText("Configs"));
  await user.click(screen.getByText("All but these"));
  expect(onChange).toHaveBeenLastCalledWith({ ...NO_FILTER, configs: ["A", "C"] });
});

test("a number is applied once, when typing ends, and only if it is in range", async () => {
  const onChange = vi.fn();
  const spec = {
    name: "budget",
    label: "Budget",
    default: "",
    kind: { type: "number", min: 0, max: 500, whole: false },
  };
  render(<OptionControls specs={[spec]} options={{}} configs={[]} onChange={onChange} />);
  await user.type(screen.getByLabelText("Budget"), "120{Enter}0{Enter}");
  expect(onChange.mock.calls).toEqual([[{ budget: "120" }]]);
});

test("a record's markup is shown as text, and an overruled verdict is no match", () => {
  const record = (key, title) => ({
    kind: "bug",
    summary: { key, title },
    description: "<img src=x>",
    code: "<b>x</b>",
    fields: [],
  });
  const verdicts = [
    { verdict: "no_match", by_person: true },
    { verdict: "match", judge: "judge-1" },
  ];
  const detail = {
    record: record(1, "Bug"),
    counterparts: [{ record: record(2, "Finding"), verdicts, signals: [] }],
    counterparts_left_out: 0,
    votes: [],
    history: { steps: [], flags: [], exclusions: [], control: [] },
  };
  const { container } = render(<SideBySide detail={detail} />);
  expect(container.querySelector("img, b")).toBeNull();
  expect(container.textContent).toContain("<img src=x>");
  expect(container.textContent).toContain("0 matching, 1 judged otherwise");
  expect(container.textContent).toContain("judge-1, overruled");
});

test("a saved file gets an ending only if it lacks a known one", () => {
  expect(["f", "f.SVG", "v1.2"].map((name) => withEnding(name, ["pdf", "svg"], "pdf"))).toEqual([
    "f.pdf",
    "f.SVG",
    "v1.2.pdf",
  ]);
});
