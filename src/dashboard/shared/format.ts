export {
  COUNT_AXIS,
  clockText,
  costText,
  counted,
  DURATION_AXIS,
  durationText,
  NUMBER_AXIS,
  numberText,
  percentText,
  SHARE_AXIS,
} from "../../react";
