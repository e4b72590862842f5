//! The counters of a port.

use crate::nvml::sys::nvmlPRMCounterId_t as Id;

coded_enum! {
    /// A counter in the registers of an NVLink port. NVML does not document the units of the times.
    pub enum PrmCounter: Id {
        /// How often the link went down.
        LinkDownEvents = Id::NVML_PRM_COUNTER_ID_PPCNT_PHYSICAL_LAYER_CTRS_LINK_DOWN_EVENTS,
        /// How often the link recovered, by the physical layer's count.
        SuccessfulRecoveries = Id::NVML_PRM_COUNTER_ID_PPCNT_PHYSICAL_LAYER_CTRS_SUCCESSFUL_RECOVERY_EVENTS,
        /// How often the link recovered in all.
        TotalSuccessfulRecoveries = Id::NVML_PRM_COUNTER_ID_PPCNT_RECOVERY_CTRS_TOTAL_SUCCESSFUL_RECOVERY_EVENTS,
        /// The time since the last recovery.
        TimeSinceLastRecovery = Id::NVML_PRM_COUNTER_ID_PPCNT_RECOVERY_CTRS_TIME_SINCE_LAST_RECOVERY,
        /// The time between the last two recoveries.
        TimeBetweenLastTwoRecoveries = Id::NVML_PRM_COUNTER_ID_PPCNT_RECOVERY_CTRS_TIME_BETWEEN_LAST_TWO_RECOVERIES,
        /// The time in the last FEQ recovery of the host's SerDes.
        LastSerdesRecoveryTime = Id::NVML_PRM_COUNTER_ID_PPCNT_RECOVERY_CTRS_TIME_IN_LAST_HOST_SERDES_FEQ_RECOVERY,
        /// The time in all FEQ recoveries of the host's SerDes.
        TotalSerdesRecoveryTime = Id::NVML_PRM_COUNTER_ID_PPCNT_RECOVERY_CTRS_TOTAL_TIME_IN_HOST_SERDES_FEQ_RECOVERY,
        /// How many FEQ recoveries the host's SerDes began.
        SerdesRecoveries = Id::NVML_PRM_COUNTER_ID_PPCNT_RECOVERY_CTRS_TOTAL_HOST_SERDES_FEQ_RECOVERY_COUNT,
        /// How many FEQ recoveries of the host's SerDes succeeded.
        SuccessfulSerdesRecoveries = Id::NVML_PRM_COUNTER_ID_PPCNT_RECOVERY_CTRS_TOTAL_HOST_SERDES_FEQ_SUCCESSFUL_RECOVERY_COUNT,
        /// The attempts in the last FEQ recovery of the host's SerDes.
        LastSerdesAttempts = Id::NVML_PRM_COUNTER_ID_PPCNT_RECOVERY_CTRS_LAST_HOST_SERDES_FEQ_ATTEMPTS_COUNT,
        /// The attempts in the last recovery step that succeeded.
        LastSuccessfulRecoveryAttempts = Id::NVML_PRM_COUNTER_ID_PPCNT_RECOVERY_CTRS_LAST_SUCCESSFUL_RECOVERY_STEP_ATTEMPTS,
        /// The time in the last recovery that succeeded.
        LastSuccessfulRecoveryTime = Id::NVML_PRM_COUNTER_ID_PPCNT_RECOVERY_CTRS_LAST_SUCCESSFUL_RECOVERY_TIME,
        /// The time in all recoveries that succeeded.
        TotalSuccessfulRecoveryTime = Id::NVML_PRM_COUNTER_ID_PPCNT_RECOVERY_CTRS_TOTAL_SUCCESSFUL_RECOVERY_TIME,
        /// How long the port had data and could not send it.
        TransmitWait = Id::NVML_PRM_COUNTER_ID_PPCNT_PORTCOUNTERS_PORT_XMIT_WAIT,
        /// The code words that physical layer retransmission (PLR) received.
        ReceivedCodes = Id::NVML_PRM_COUNTER_ID_PPCNT_PLR_RCV_CODES,
        /// The code words that PLR received with errors.
        ReceivedCodeErrors = Id::NVML_PRM_COUNTER_ID_PPCNT_PLR_RCV_CODE_ERR,
        /// The code words that PLR received and could not correct.
        ReceivedUncorrectableCodes = Id::NVML_PRM_COUNTER_ID_PPCNT_PLR_RCV_UNCORRECTABLE_CODE,
        /// The code words that PLR sent.
        TransmittedCodes = Id::NVML_PRM_COUNTER_ID_PPCNT_PLR_XMIT_CODES,
        /// The code words that PLR sent again.
        RetransmittedCodes = Id::NVML_PRM_COUNTER_ID_PPCNT_PLR_XMIT_RETRY_CODES,
        /// How often PLR had to send again.
        Retransmissions = Id::NVML_PRM_COUNTER_ID_PPCNT_PLR_XMIT_RETRY_EVENTS,
        /// How often PLR had to synchronise.
        SyncEvents = Id::NVML_PRM_COUNTER_ID_PPCNT_PLR_SYNC_EVENTS,
        /// The field `oper_recovery` of the register PPRM.
        OperationalRecovery = Id::NVML_PRM_COUNTER_ID_PPRM_OPER_RECOVERY,
    }
}
