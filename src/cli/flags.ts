import { type Command, InvalidArgumentError, Option } from "commander";

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

export function dollars(text: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)(e-?\d+)?$/i.test(text)) return Number(text.replace("$", ""));
  throw new InvalidArgumentError("Give an amount in US dollars, such as 5 or 0.25.");
}

export function priceFlag(): Option {
  const help = "dollars for a million tokens, as in,out or in,out,cached (default: the listed price)";
  return new Option("--price <usd>", help).argParser((text) => {
    const [input, output, cached_input, ...more] = text.split(",").map((part) => dollars(part.trim()));
    if (output !== undefined && more.length === 0)
      return { input, output, ...(cached_input !== undefined && { cached_input }) };
    throw new InvalidArgumentError("Give the prices of a million tokens in and out, such as 0.5,2 or 0,0.");
  });
}

/** For a flag that may be repeated. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function sandboxFlag(usual = "auto"): Option {
  return new Option("--sandbox <kind>", `where code runs (default: ${usual})`).choices(["auto", "docker", "embedded"]);
}

export function packagesFlag(): Option {
  const help = "install a package, a wheel or a requirements.txt into Docker's image; may be repeated";
  return new Option("--packages <name|file>", help).argParser<string[]>(repeatable);
}

export function providerFlag(): Option {
  const help = "the API to speak (default: by the host)";
  return new Option("--provider <name>", help).choices(["openai", "anthropic", "compatible"]);
}

export function languageFlag(): Option {
  return new Option("--language <name>", "of plans and dialogues, such as Spanish or pt-BR; needs a model");
}

export function excludeFlag(): Option {
  const help = "leave out inputs that would share a group with a row of this file, such as a benchmark (repeatable)";
  return new Option("--exclude <file>", help).argParser<string[]>(repeatable);
}

export function budgetFlag(): Option {
  return new Option("--budget <usd>", "a hard cap on spending, across resumes").argParser(dollars);
}

export function forceFlag(): Option {
  return new Option("--force", "write even over what this command didn't write");
}

/** The flags that say which model answers, where and how. */
export function withEndpointFlags(command: Command, modelHelp: string): Command {
  return command
    .option("--model <name>", modelHelp)
    .option("--base-url <url>", "the model's endpoint (default: OPENAI_BASE_URL, else the provider's own)")
    .addOption(providerFlag())
    .addOption(new Option("--service-tier <tier>", "flex is slower, at half price").choices(["default", "flex"]))
    .option("--max-tokens <n>", "a fixed cap on each answer, thinking included", wholeNumber(1))
    .option("--reasoning-effort <level>", "how long a model thinks, such as low or high")
    .addOption(priceFlag());
}

/** Those flags of `RunOptions` that make sense for a single item too. `modelHelp` says what `--model` does here. */
export function withModelFlags(command: Command, modelHelp: string): Command {
  return withEndpointFlags(command, modelHelp)
    .option("--config <file>", "a YAML config; flags override it")
    .option("--prompts <dir>", "templates that replace the shipped ones of the same name")
    .option("--encoding <name>", "of input files that aren't UTF-8, such as gbk or windows-1251")
    .option("--seed <n>", "the seed of every draw (default: 0)", wholeNumber(0))
    .addOption(budgetFlag())
    .addOption(sandboxFlag())
    .addOption(packagesFlag());
}

/** The flags of `RunOptions`. */
export function withRunFlags(command: Command, modelHelp: string): Command {
  return withModelFlags(command, modelHelp)
    .option("--limit <n>", "take only this many inputs, in turn from each group", wholeNumber(1))
    .option("--concurrency <n>", "the most model calls in flight (default: 16)", wholeNumber(1))
    .option("--batch", "pay half, and wait up to a day for each wave of calls (OpenAI and Anthropic)")
    .option("--new-budget", "don't count what earlier, finished runs spent against --budget")
    .option("--upgrade", "make again what an earlier release made, where its rules have changed")
    .addOption(forceFlag());
}

export function withJsonFlag(command: Command): Command {
  return command.option("--json", "print one JSON document on stdout");
}
