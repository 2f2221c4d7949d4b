/** The admitted inputs that came from one source under one licence. Either name is empty when the input gave none. */
export interface SourceCount {
  source: string;
  license: string;
  cases: number;
  problems: number;
}

export function isUnknownLicense(license: string): boolean {
  return /^(unknown|none|n\/?a|noassertion|unspecified|-|)$/i.test(license.trim());
}

export function isNonCommercial(license: string): boolean {
  return /(?<![a-z])nc(?![a-z])|non[\s_-]?commercial|(research|academic)[\s_-](use[\s_-])?only/i.test(license);
}

/** The Hub refuses a card whose licence is not on its list. These are the usual ones on it. */
const HUB_LICENSE =
  /^(mit|isc|unlicense|apache-2\.0|bsd-[23]-clause|mpl-2\.0|gpl-[23]\.0|lgpl-(2\.1|3\.0)|agpl-3\.0|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0)$/;

export function hubLicense(license: string): string {
  if (isUnknownLicense(license)) return "unknown";
  const id = license.trim().toLowerCase().replace(/\s+/g, "-");
  return HUB_LICENSE.test(id) ? id : "other";
}
