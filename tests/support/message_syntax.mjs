// Reads a line [syntax, message], and answers with all but the words that the real parser finds in it, or with its error.
import { createInterface } from "node:readline";
import { isLiteralElement, parse } from "@formatjs/icu-messageformat-parser";
import { createParser } from "@intlify/message-compiler";

// A sentence may move into the branches of a select, so each way through the message is listed.
function ways(elements) {
  return elements.reduce((before, each) => {
    let own = [[`${each.type} ${each.value}`]];
    if (isLiteralElement(each)) own = [each.value.match(/[{}<>]/g) ?? []];
    if (each.children) own = ways(each.children).map((way) => [...way, `<${each.value}>`]);
    if (each.options)
      own = Object.entries(each.options).flatMap(([key, branch]) =>
        ways(branch.value).map((way) => [...way, `${each.value} ${key}`]),
      );
    return before.flatMap((way) => own.map((more) => [...way, ...more].sort()));
  }, [[]]);
}

function forms(message) {
  const { body } = createParser({ location: false, onError: (error) => { throw error; } }).parse(message);
  const TEXT = 3;
  return (body.cases ?? [body]).map((form) =>
    form.items.filter((each) => each.type !== TEXT).map((each) => JSON.stringify(each)).sort(),
  );
}

for await (const line of createInterface({ input: process.stdin })) {
  const [syntax, message] = JSON.parse(line);
  try {
    console.log(JSON.stringify(syntax === "icu" ? ways(parse(message)).sort() : forms(message)));
  } catch (error) {
    console.log(JSON.stringify(error.message));
  }
}
