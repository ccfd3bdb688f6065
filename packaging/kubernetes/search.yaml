# Pod N searches partition N modulo PARTITIONS, so 8 pods give each of 4 partitions a replica.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: search
spec:
  replicas: 8
  serviceName: search
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: nearmiss, role: search}
  template:
    metadata:
      labels: {app: nearmiss, role: search}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        # Otherwise each mount opens every cached file to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: nearmiss, role: search}
      containers:
        - name: nearmiss
          image: nearmiss
          command:
            - sh
            - -c
            - >-
              exec nearmiss worker --nats "$NATS_URL" --role search --monitor 0.0.0.0:6478 --log-json
              --partition "`expr "${HOSTNAME##*-}" % "$PARTITIONS"`"
          envFrom:
            - configMapRef: {name: nearmiss}
            - secretRef: {name: nearmiss}
          env:
            # The volume also holds the files of the state that is being replaced.
            - {name: NEARMISS_CACHE_SIZE, value: 170GB}
          ports:
            - {name: monitor, containerPort: 6478}
          readinessProbe:
            httpGet: {path: /healthz, port: monitor}
          resources:
            requests: {cpu: "8", memory: 64Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 200Gi}
---
# A StatefulSet must name a service. Searches reach these pods through NATS.
apiVersion: v1
kind: Service
metadata:
  name: search
spec:
  clusterIP: None
  selector: {app: nearmiss, role: search}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: search
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: nearmiss, role: search}
